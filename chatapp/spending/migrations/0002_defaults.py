"""The row that holds everyone's limits. It starts with none."""

from django.db import migrations


def create_defaults(apps, schema_editor):
    apps.get_model("spending", "Allowance").objects.create(user=None)


class Migration(migrations.Migration):
    dependencies = [("spending", "0001_initial")]
    operations = [migrations.RunPython(create_defaults)]
