from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0008_allowed_tools"),
    ]

    operations = [
        migrations.AddField(
            model_name="call",
            name="sources",
            field=models.JSONField(default=list),
        ),
    ]
