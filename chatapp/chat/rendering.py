"""Answers as HTML, for a page that is loading."""

from collections.abc import Iterable
from contextlib import suppress

from django.db import DatabaseError

from chatapp.chat.models import Message, Rendering
from chatapp.connections import release_connection
from streaming.markdown import RENDERER_VERSION
from streaming.renderer.client import renderer
from streaming.renderer.jobs import Page, PageJob
from streaming.stretch import Ending


def rendered(answers: Iterable[Message], owner_id: int) -> dict[int, Page]:
    """Each answer at its row's cursor. A finished one renders only once."""
    by_id = {answer.id: answer for answer in answers}
    kept = Rendering.objects.filter(message__in=by_id, version=RENDERER_VERSION)
    pages = {id_: Page(parts) for id_, parts in kept.values_list("message_id", "parts")}
    for answer in by_id.values():
        if answer.id not in pages:
            render = _render_running if answer.is_streaming else _render_finished
            pages[answer.id] = render(answer, owner_id)
    return pages


def _render_running(answer: Message, owner_id: int) -> Page:
    if not answer.cursor:
        renderer.warm_up()  # while the model thinks
        return Page()
    return _render(PageJob(answer.id, answer.cursor, answer.log, None), owner_id)


def _render_finished(answer: Message, owner_id: int) -> Page:
    ending = Ending(answer.status, answer.reason)
    page = _render(PageJob(answer.id, answer.cursor, answer.content, ending), owner_id)
    if not page.is_plain:  # or it could never get better
        with suppress(DatabaseError):  # a full disk must not stop people from reading
            Rendering.objects.bulk_create(
                [Rendering(message=answer, version=RENDERER_VERSION, parts=page.parts)],
                update_conflicts=True,
                unique_fields=["message"],
                update_fields=["version", "parts"],
            )
    return page


def _render(job: PageJob, owner_id: int) -> Page:
    release_connection()
    return renderer.page(owner_id, job)
