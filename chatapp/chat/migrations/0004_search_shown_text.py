"""Index what is already stored by the text that it shows, and with wider folding.

A nullable column is one that SQLite adds in place, so the table keeps its triggers.
"""

from django.db import migrations, models

from chatapp.chat.shown_text import shown_text
from chatapp.fulltext.terms import joined_terms

BATCH = 200  # entries in memory at once; a message may hold a million characters


def reindex(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        # A batch of huge messages takes longer than our transactions may sit idle.
        schema_editor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    SearchEntry = apps.get_model("chat", "SearchEntry")
    entries = SearchEntry.objects.using(schema_editor.connection.alias)
    rows = entries.order_by("id").values(
        "id",
        "conversation_id",
        "message_id",
        "terms",
        owner_id=models.F("conversation__owner_id"),
        title=models.F("conversation__title"),
        role=models.F("message__role"),
        parts=models.F("message__parts"),
    )
    last_id = 0
    while batch := list(rows.filter(id__gt=last_id)[:BATCH]):
        last_id = batch[-1]["id"]
        changed = []
        for row in batch:
            terms, shown = terms_and_shown_text(row)
            if (terms, shown) != (row["terms"], None):
                keys = {key: row[key] for key in ("id", "conversation_id", "message_id")}
                changed.append(SearchEntry(**keys, terms=terms, shown=shown))
        # SQLite's index follows inserts and deletes only. The ids order the hits.
        entries.filter(id__in=[entry.id for entry in changed]).delete()
        entries.bulk_create(changed)


def terms_and_shown_text(row):
    if row["message_id"] is None:
        return joined_terms(row["owner_id"], row["title"]), None
    parts = [(part["kind"], part["text"]) for part in row["parts"]]
    source = "".join(text for kind, text in parts if kind in ("text", "data"))
    shown = shown_text(parts) if row["role"] == "assistant" else source
    terms = joined_terms(row["owner_id"], source, shown)
    return terms, None if shown == source else shown


class Migration(migrations.Migration):
    dependencies = [("chat", "0003_reports")]
    operations = [
        migrations.AddField("searchentry", "shown", models.TextField(null=True)),
        migrations.RunPython(reindex),
    ]
