from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0010_queue_and_kept_answer"),
        ("projects", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="conversation",
            name="sidebar",
        ),
        migrations.AddField(
            model_name="conversation",
            name="origin",
            field=models.CharField(
                choices=[("page", "Page"), ("api", "Api")], default="page", max_length=8
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                fields=["owner", "origin", "-pinned", "-active_at"], name="listed"
            ),
        ),
    ]
