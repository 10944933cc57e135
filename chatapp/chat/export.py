"""Chats as JSON. `docs/using.md` describes the format."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Min
from django.urls import reverse

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.chat.loading import messages_by_id
from chatapp.chat.models import Call, Conversation, Message
from chatapp.projects.models import Project
from streaming.deltas import (
    Content,
    Given,
    LeftOut,
    Picture,
    Problem,
    ProviderState,
    Reasoning,
    Source,
    ToolCall,
    Unknown,
)

FORMAT_VERSION = 1


def everything_as_json(user: User) -> Iterator[str]:
    """In pieces of at most a message, so that a long history takes no more memory."""
    ids = _chats_in_order(user)
    head = {"version": FORMAT_VERSION, "instructions": user.instructions}
    # Sorted here, since each database has its own order for names.
    prompts = user.saved_prompts.values("name", "text")
    head["prompts"] = sorted(prompts, key=itemgetter("name", "text"))
    yield _opening(head, "projects")
    projects = user.projects.select_related("group")
    for number, project in enumerate(
        sorted(projects, key=attrgetter("name", "created_at"))
    ):
        yield ", " if number else ""
        yield from _project(project)
    yield '], "conversations": ['
    separator = "\n"
    for start in range(0, len(ids), limits.EXPORTED_PER_QUERY):
        for chat, messages in _load(ids[start : start + limits.EXPORTED_PER_QUERY]):
            yield separator
            yield from _chat(chat, messages)
            separator = ",\n"
    yield "\n]}\n"


def chat_as_json(chat: Conversation) -> Iterator[str]:
    ids = list(chat.messages.order_by("id").values_list("id", flat=True))
    return _chat(chat, messages_by_id(ids))


def _chats_in_order(user: User) -> list[UUID]:
    """Those of one moment go by their first messages, whose order an import keeps."""
    chats = user.conversations.of_the_page().alias(first=Min("messages__id"))
    return list(chats.order_by("created_at", "first").values_list("id", flat=True))


def _load(
    ids: Sequence[UUID],
) -> Iterator[tuple[Conversation, Iterator[Message | None]]]:
    """Small chats share queries, so take all of one's messages before the next's."""
    by_id = Conversation.objects.prefetch_related("queued").in_bulk(ids)
    chats = [by_id[id_] for id_ in ids if id_ in by_id]
    in_chat: dict[UUID, list[int]] = {id_: [] for id_ in ids}
    in_order = Message.objects.filter(conversation__in=ids).order_by("id")
    for chat_id, message_id in in_order.values_list("conversation", "id"):
        in_chat[chat_id].append(message_id)
    messages = messages_by_id([id_ for chat in chats for id_ in in_chat[chat.id]])
    for chat in chats:
        yield chat, islice(messages, len(in_chat[chat.id]))


def _project(project: Project) -> Iterator[str]:
    head = {
        "id": project.id,
        "name": project.name,
        "instructions": project.instructions,
        "model": project.model.partition(":")[2] or None,
        "tools": project.tools,
        "group": project.group and project.group.name,
        "createdAt": project.created_at,
    }
    yield _opening(head, "files")
    for number, file in enumerate(project.files.all()):
        yield (", " if number else "") + _as_text(_file(file))
    yield "]}"


def _chat(chat: Conversation, messages: Iterable[Message | None]) -> Iterator[str]:
    head = {
        "id": chat.id,
        "title": chat.title,
        "project": chat.project_id,
        "instructions": chat.instructions,
        "schema": chat.schema or None,
        "tools": chat.tools,
        "parameters": chat.parameters,
        "pinned": chat.pinned,
        "queued": [waiting.text for waiting in chat.queued.all()],
        "createdAt": chat.created_at,
        "activeAt": chat.active_at,
    }
    yield _opening(head, "messages")
    for number, message in enumerate(filter(None, messages)):
        yield ", " if number else ""
        yield _as_text(_message(message) | {"shown": message.id == chat.kept_answer})
    yield "]}"


def _opening(head: dict[str, Any], list_name: str) -> str:
    """An object, up to the first item of a list that is its last member."""
    return _as_text(head | {list_name: []}).removesuffix("]}")


def _as_text(value: object) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)


def _message(message: Message) -> dict[str, Any]:
    return {
        "id": message.id,
        "parent": message.parent_id,
        "role": message.role,
        "createdAt": message.created_at,
        "model": message.model_name or None,
        "status": message.status,
        "reason": message.reason or None,
        "rating": message.rating or None,
        "parts": [
            _part(part)
            for part in message.content
            if not isinstance(part, ProviderState)
        ],
        "calls": [*map(_call, message.calls.all())],
        "attachments": [*map(_file, message.attachments.all())],
    }


def _call(call: Call) -> dict[str, Any]:
    exported = {"state": call.state, "result": call.result, "isError": call.is_error}
    found = [{"number": s.number, "url": s.url, "title": s.title} for s in call.found]
    return exported | {"sources": found} if found else exported


def _file(file: Attachment) -> dict[str, Any]:
    text = file.read_text() or None
    return {"name": file.name, "url": file.get_absolute_url(), "text": text}


def _part(part: Content) -> dict[str, Any]:
    exported = {"kind": part.kind, "text": part.text}
    match part:
        case Reasoning(ms=ms):
            return exported | {"ms": ms}
        case ToolCall(index=index, id=id_, name=name):
            return exported | {"index": index, "id": id_, "name": name}
        case Source(number=number, url=url, title=title, at=at):
            return exported | {"number": number, "url": url, "title": title, "at": at}
        case Picture(file_id=file_id):
            return exported | {"url": reverse("attachment", args=[file_id])}
        case LeftOut(omissions=omissions):
            return exported | {"omissions": omissions}
        case Given(files=files):
            return exported | {"files": files}
        case Problem(problem=problem):
            return exported | {"problem": problem}
        case Unknown(stored=stored):
            return stored
    return exported
