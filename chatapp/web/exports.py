"""Taking one's words elsewhere."""

import json
from collections.abc import AsyncIterator
from uuid import UUID

from asgiref.sync import sync_to_async
from django.core.serializers.json import DjangoJSONEncoder
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chatapp.accounts.models import User
from chatapp.chat import export
from chatapp.chat.models import Message, Role
from chatapp.chat.tree import Tree
from chatapp.chat.turn_text import turn_text
from chatapp.web.access import number_in, own_conversation, own_message, user_of
from chatapp.web.markdown_export import as_markdown
from streaming import limits
from streaming.structured.parsing import parse
from streaming.structured.tables import Table, as_csv, main_table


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


def download(name: str, kind: str, text: str) -> HttpResponse:
    disposition = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=disposition)


@require_safe
@never_cache
def markdown(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    conversation = own_conversation(request, conversation_id)
    tree, at = Tree(conversation), number_in(request, "at")
    path = tree.path_to(tree.newest_under(at if at and at in tree else None))
    messages = Message.objects.prefetch_related("attachments", "calls").in_bulk(path)
    text = as_markdown(conversation.title, [messages[id_] for id_ in path])
    name = slugify(conversation.title, allow_unicode=True)[:60] or "chat"
    return download(f"{name}.md", "text/markdown", text)


@require_safe
@never_cache
def everything(request: HttpRequest) -> StreamingHttpResponse:
    name = f"holdfast-{timezone.localdate()}.json"
    return StreamingHttpResponse(
        _as_json(user_of(request)),
        content_type="application/json",
        headers={"Content-Disposition": content_disposition_header(True, name) or ""},
    )


async def _as_json(user: User) -> AsyncIterator[str]:
    """A few chats at a time, so that a long history takes no more memory."""
    chats = user.conversations.order_by("created_at").values_list("id", flat=True)
    ids = [id_ async for id_ in chats]
    head = {"version": export.FORMAT_VERSION, "instructions": user.instructions}
    yield as_json_text(head).removesuffix("}") + ', "conversations": ['
    separator = "\n"
    for start in range(0, len(ids), limits.EXPORTED_PER_QUERY):
        some = ids[start : start + limits.EXPORTED_PER_QUERY]
        for chat in await sync_to_async(export.as_json)(some):
            yield separator + as_json_text(chat)
            separator = ",\n"
    yield "\n]}\n"


def as_json_text(value: object) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)
