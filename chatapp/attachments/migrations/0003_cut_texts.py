"""Cut each stored text into passages, which join again to exactly that text."""

from django.db import migrations

from chatapp.attachments.cutting import cut
from chatapp.attachments.results import Reading
from streaming.documents import tokens_in


def cut_texts(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
    alias = schema_editor.connection.alias
    files = apps.get_model("attachments", "Attachment").objects.using(alias)
    Passage = apps.get_model("attachments", "Passage")
    files.filter(is_image=True).update(unit="tile")
    for id_ in list(files.exclude(text="").values_list("id", flat=True)):
        pieces = cut(Reading.of_text(files.get(id=id_).text)).pieces
        Passage.objects.using(alias).bulk_create(
            Passage(
                attachment_id=id_,
                number=number,
                page=piece.page,
                per_page=piece.per_page,
                text=piece.text,
                terms=f"§{id_.hex} {piece.terms}",
            )
            for number, piece in enumerate(pieces)
        )
        files.filter(id=id_).update(
            page_count=pieces[-1].page,
            passage_count=len(pieces),
            text_tokens=sum(tokens_in(piece.text) for piece in pieces),
        )


class Migration(migrations.Migration):
    dependencies = [("attachments", "0002_passages")]
    operations = [migrations.RunPython(cut_texts)]
