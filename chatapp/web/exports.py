"""Taking one's words elsewhere."""

import io
from collections.abc import AsyncIterator, Iterable, Iterator
from uuid import UUID

from asgiref.sync import sync_to_async
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chatapp.chat import export
from chatapp.chat.loading import messages_by_id
from chatapp.chat.models import Role
from chatapp.chat.tree import Tree
from chatapp.chat.turn_text import turn_text
from chatapp.chat.zip_export import everything_as_zip
from chatapp.connections import release_connection
from chatapp.web.access import number_in, own_conversation, own_message, user_of
from chatapp.web.markdown_export import as_markdown
from streaming.limits import KIB
from streaming.structured.parsing import parse
from streaming.structured.tables import Table, as_csv, main_table

_BLOCK_BYTES = 256 * KIB  # of an export, for each trip to its thread


@require_safe
@never_cache
def source(request: HttpRequest, message_id: int) -> HttpResponse:
    """For Copy: the turn up to this message, in markdown as it was written."""
    text = turn_text(own_message(request, message_id, *Role))
    return HttpResponse(text, content_type="text/plain; charset=utf-8")


@require_safe
@never_cache
def result(request: HttpRequest, answer_id: int, kind: str) -> HttpResponse:
    text = own_message(request, answer_id, Role.ASSISTANT).result
    if text and kind == "json":
        return download(f"answer-{answer_id}.json", "application/json", f"{text}\n")
    if text and kind == "csv" and (table := main_table(parse(text))):
        return csv_download(f"answer-{answer_id}", table)
    raise Http404


def csv_download(name: str, table: Table) -> HttpResponse:
    # Without the byte order mark, Excel does not read it as UTF-8.
    return download(f"{name}.csv", "text/csv", f"\ufeff{as_csv(table)}")


def download(name: str, kind: str, text: str | Iterable[str]) -> HttpResponse:
    disposition = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=disposition)


@require_safe
@never_cache
def markdown(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    conversation = own_conversation(request, conversation_id)
    tree, at = Tree(conversation), number_in(request, "at")
    path = tree.path_to(
        tree.newest_under(at if at and at in tree else conversation.kept_answer)
    )
    text = as_markdown(conversation, filter(None, messages_by_id(path)))
    name = slugify(conversation.title, allow_unicode=True)[:60] or "chat"
    return download(f"{name}.md", "text/markdown", text)


@require_safe
@never_cache
def everything(request: HttpRequest) -> StreamingHttpResponse:
    name = f"holdfast-{timezone.localdate()}.json"
    return json_download(name, export.everything_as_json(user_of(request)))


@require_safe
@never_cache
def everything_zipped(request: HttpRequest) -> StreamingHttpResponse:
    name = f"holdfast-{timezone.localdate()}.zip"
    return _streamed(name, "application/zip", everything_as_zip(user_of(request)))


def json_download(name: str, pieces: Iterator[str]) -> StreamingHttpResponse:
    return _streamed(name, "application/json; charset=utf-8", map(str.encode, pieces))


def _streamed(name: str, kind: str, pieces: Iterator[bytes]) -> StreamingHttpResponse:
    """The pieces are made on the request's thread, as fast as they are taken."""

    async def blocks() -> AsyncIterator[bytes]:
        while block := await sync_to_async(_next_block)(pieces):
            yield block

    return StreamingHttpResponse(
        blocks(),
        content_type=kind,
        headers={"Content-Disposition": content_disposition_header(True, name) or ""},
    )


def _next_block(pieces: Iterator[bytes]) -> bytes:
    block = io.BytesIO()
    for piece in pieces:
        block.write(piece)
        if block.tell() >= _BLOCK_BYTES:
            break
    release_connection()  # the reader may be slow
    return block.getvalue()
