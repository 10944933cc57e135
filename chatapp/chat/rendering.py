"""Answers as HTML, for a page that is loading."""

from collections.abc import Iterable
from contextlib import suppress

from django.db import DatabaseError

from chatapp.chat.models import Message, Rendering
from streaming.markdown import RENDERER_VERSION
from streaming.renderer.client import renderer
from streaming.renderer.jobs import PageJob, Parts
from streaming.stretch import Ending


def html_parts(answers: Iterable[Message], owner_id: int) -> dict[int, Parts]:
    """Each answer's parts at its row's cursor. A finished one renders only once."""
    by_id = {answer.id: answer for answer in answers}
    kept = Rendering.objects.filter(message__in=by_id, version=RENDERER_VERSION)
    parts: dict[int, Parts] = dict(kept.values_list("message_id", "parts"))
    for answer in by_id.values():
        if answer.id not in parts:
            render = _render_running if answer.is_streaming else _render_finished
            parts[answer.id] = render(answer, owner_id)
    return parts


def _render_running(answer: Message, owner_id: int) -> Parts:
    if not answer.cursor:
        renderer.warm_up()  # while the model thinks
        return []
    return renderer.page(owner_id, PageJob(answer.id, answer.cursor, answer.log, None))


def _render_finished(answer: Message, owner_id: int) -> Parts:
    ending = Ending(answer.status, answer.reason)
    job = PageJob(answer.id, answer.cursor, answer.content, ending)
    parts = renderer.page(owner_id, job)
    if not renderer.is_plain(answer.id, answer.cursor):  # or it could never get better
        with suppress(DatabaseError):  # a full disk must not stop people from reading
            Rendering.objects.bulk_create(
                [Rendering(message=answer, version=RENDERER_VERSION, parts=parts)],
                update_conflicts=True,
                unique_fields=["message"],
                update_fields=["version", "parts"],
            )
    return parts
