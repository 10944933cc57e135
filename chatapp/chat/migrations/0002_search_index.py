"""Each database's own full-text index on SearchEntry.terms, which are split already.

To alter a table on SQLite, Django rebuilds it without its triggers. So a later
change to SearchEntry must create them again.
"""

from django.db import migrations

STATEMENTS = {
    "sqlite": [
        """CREATE VIRTUAL TABLE chat_search USING fts5(
            terms, content=chat_searchentry, content_rowid=id,
            tokenize=ascii, detail=none, columnsize=0)""",
        """CREATE TRIGGER chat_search_add AFTER INSERT ON chat_searchentry BEGIN
            INSERT INTO chat_search (rowid, terms) VALUES (new.id, new.terms);
        END""",
        """CREATE TRIGGER chat_search_drop AFTER DELETE ON chat_searchentry BEGIN
            INSERT INTO chat_search (chat_search, rowid, terms)
            VALUES ('delete', old.id, old.terms);
        END""",
    ],
    "postgresql": [
        """ALTER TABLE chat_searchentry ADD COLUMN vector tsvector GENERATED ALWAYS AS
            (array_to_tsvector(array_remove(string_to_array(terms, ' '), ''))) STORED""",
        "CREATE INDEX chat_search ON chat_searchentry USING gin (vector)",
    ],
}


def create_index(apps, schema_editor):
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("chat", "0001_initial")]
    operations = [migrations.RunPython(create_index)]
