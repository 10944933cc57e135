"""A case held one report, in a column. Each report now has a row of its own."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

MOVE_REPORTS = """
    INSERT INTO chat_report (case_id, note, created_at)
    SELECT answer_id, report, reported_at FROM chat_case
    WHERE reported_at IS NOT NULL ORDER BY reported_at
"""


class Migration(migrations.Migration):
    dependencies = [("chat", "0002_search_index")]
    operations = [
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("note", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("case", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="reports", to="chat.case")),
            ],
            options={"ordering": ["id"], "default_permissions": ()},
        ),
        migrations.RunSQL(MOVE_REPORTS),
        migrations.RemoveField(model_name="case", name="report"),
    ]
