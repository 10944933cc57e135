"""Answers as HTML, for a page that is loading."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from django.db import DatabaseError

from chatapp.chat.models import Message, Rendering, Status
from streaming.answer_view import AnswerView, Facts
from streaming.markdown import RENDERER_VERSION

Parts = Sequence[tuple[str, str, Facts]]


def html_parts(answers: Iterable[Message]) -> dict[int, Parts]:
    """Each answer's parts at its row's cursor. A finished one renders only once."""
    by_id = {answer.id: answer for answer in answers}
    kept = Rendering.objects.filter(message__in=by_id, version=RENDERER_VERSION)
    parts: dict[int, Parts] = dict(kept.values_list("message_id", "parts"))

    to_keep = []
    for answer in by_id.values():
        if answer.id in parts:
            continue
        view = AnswerView().extend(answer.content, answer.cursor)
        if answer.is_streaming:
            parts[answer.id] = view.rendered()
        else:
            view = view.end(answer.cursor, complete=answer.status == Status.COMPLETE)
            html = parts[answer.id] = view.rendered()
            to_keep.append(
                Rendering(message=answer, version=RENDERER_VERSION, parts=html)
            )

    with suppress(DatabaseError):  # a full disk must not stop people from reading
        Rendering.objects.bulk_create(
            to_keep,
            update_conflicts=True,
            unique_fields=["message"],
            update_fields=["version", "parts"],
        )
    return parts
