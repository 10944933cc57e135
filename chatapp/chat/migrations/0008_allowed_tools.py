from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0007_projects"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="allowed_tools",
            field=models.JSONField(default=list),
        ),
    ]
