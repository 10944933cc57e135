"""Chats as JSON. `docs/using.md` describes the format."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from chatapp.chat.models import Conversation, Message
from streaming.deltas import (
    Content,
    Problem,
    ProviderState,
    Reasoning,
    ToolCall,
    Unknown,
)

FORMAT_VERSION = 1


def as_json(conversation_ids: Collection[UUID]) -> list[dict[str, Any]]:
    chats = Conversation.objects.filter(id__in=conversation_ids).order_by("created_at")
    return [
        {
            "id": chat.id,
            "title": chat.title,
            "instructions": chat.instructions,
            "schema": chat.schema or None,
            "tools": chat.tools,
            "parameters": chat.parameters,
            "pinned": chat.pinned,
            "createdAt": chat.created_at,
            "messages": sorted(
                map(_message, chat.messages.all()), key=lambda message: message["id"]
            ),
        }
        for chat in chats.prefetch_related("messages__attachments", "messages__calls")
    ]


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
        "calls": [
            {"state": call.state, "result": call.result, "isError": call.is_error}
            for call in message.calls.all()
        ],
        "attachments": [
            {
                "name": file.name,
                "url": file.get_absolute_url(),
                "text": file.text or None,
            }
            for file in message.attachments.all()
        ],
    }


def _part(part: Content) -> dict[str, Any]:
    exported = {"kind": part.kind, "text": part.text}
    match part:
        case Reasoning(ms=ms):
            return exported | {"ms": ms}
        case ToolCall(index=index, id=id_, name=name):
            return exported | {"index": index, "id": id_, "name": name}
        case Problem(problem=problem):
            return exported | {"problem": problem}
        case Unknown(stored=stored):
            return stored
    return exported
