import django.db.models.deletion
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("chat", "0010_queue_and_kept_answer"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApiRequest",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, primary_key=True, serialize=False
                    ),
                ),
                (
                    "protocol",
                    models.CharField(
                        choices=[("chatcmpl-", "Chat"), ("resp_", "Responses")],
                        max_length=16,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("body_digest", models.CharField(max_length=64)),
                ("talk_digest", models.CharField(db_index=True, max_length=64)),
                ("echo", models.JSONField()),
                ("instructions", models.TextField(blank=True)),
                ("stored_entries", models.JSONField()),
                (
                    "answer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="api_request",
                        to="chat.message",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
