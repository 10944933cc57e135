"""Days are added up again, since their sums do not yet count unpriced answers."""

from django.db import migrations


def forget_summaries(apps, schema_editor):
    apps.get_model("review", "DaySummary").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("review", "0002_reviewers_and_fixed_log")]
    operations = [migrations.RunPython(forget_summaries)]
