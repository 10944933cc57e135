"""Passages, with each database's own full-text index on their terms.

To alter a table on SQLite, Django rebuilds it without its triggers. So a later
change to Passage must create them again.
"""

import django.db.models.deletion
from django.db import migrations, models

STATEMENTS = {
    "sqlite": [
        """CREATE VIRTUAL TABLE passage_search USING fts5(
            terms, content=attachments_passage, content_rowid=id,
            tokenize=ascii, detail=none, columnsize=0)""",
        """CREATE TRIGGER passage_add AFTER INSERT ON attachments_passage BEGIN
            INSERT INTO passage_search (rowid, terms) VALUES (new.id, new.terms);
        END""",
        """CREATE TRIGGER passage_drop AFTER DELETE ON attachments_passage BEGIN
            INSERT INTO passage_search (passage_search, rowid, terms)
            VALUES ('delete', old.id, old.terms);
        END""",
    ],
    "postgresql": [
        """ALTER TABLE attachments_passage ADD COLUMN vector tsvector GENERATED ALWAYS AS
            (array_to_tsvector(array_remove(string_to_array(terms, ' '), ''))) STORED""",
        "CREATE INDEX passage_search ON attachments_passage USING gin (vector)",
    ],
}


def create_index(apps, schema_editor):
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [
        ("attachments", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="attachment",
            name="caveats",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="attachment",
            name="page_count",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="attachment",
            name="passage_count",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="attachment",
            name="pictured",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="attachment",
            name="text_tokens",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="attachment",
            name="unit",
            field=models.CharField(default="part", max_length=8),
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True,
                        primary_key=True,
                        serialize=False,
                        verbose_name="ID",
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("page", models.PositiveIntegerField()),
                ("per_page", models.PositiveIntegerField()),
                ("is_scan", models.BooleanField(default=False)),
                ("has_picture", models.BooleanField(default=False)),
                ("text", models.TextField()),
                ("terms", models.TextField()),
                (
                    "attachment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="passages",
                        to="attachments.attachment",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        models.F("attachment"),
                        models.F("number"),
                        name="passages_in_order",
                    )
                ],
            },
        ),
        migrations.RunPython(create_index),
    ]
