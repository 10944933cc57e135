import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0006_titles_and_time_zones"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="call",
            name="quotes",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="conversation",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="chats",
                to="projects.project",
            ),
        ),
    ]
