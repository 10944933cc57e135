from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ("chat", "0005_running_and_waiting"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="is_titled",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="conversation",
            name="time_zone",
            field=models.CharField(default="UTC", max_length=64),
        ),
    ]
