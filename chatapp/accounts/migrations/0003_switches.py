from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_cache"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="tools",
            field=models.JSONField(default=list),
        ),
    ]
