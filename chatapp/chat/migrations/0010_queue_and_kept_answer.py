import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("attachments", "0004_no_whole_texts"),
        ("chat", "0009_sources"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="kept_answer",
            field=models.BigIntegerField(null=True),
        ),
        migrations.CreateModel(
            name="QueuedMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True,
                        primary_key=True,
                        serialize=False,
                        verbose_name="ID",
                    ),
                ),
                ("request_id", models.UUIDField()),
                ("request_key", models.UUIDField(unique=True)),
                ("text", models.TextField()),
                ("choices", models.JSONField(default=dict)),
                ("refusal", models.CharField(blank=True, max_length=32)),
                (
                    "after",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="chat.message",
                    ),
                ),
                (
                    "attachments",
                    models.ManyToManyField(
                        related_name="queued", to="attachments.attachment"
                    ),
                ),
                (
                    "conversation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="queued",
                        to="chat.conversation",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "default_permissions": (),
            },
        ),
    ]
