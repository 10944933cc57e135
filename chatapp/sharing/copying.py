"""A reader's own copy of a shared branch. It has none of the owner's set-up.

It is written a message at a time, so that a long one holds up nobody's answer. The keys
of the chat and its messages follow from the link and the reader. So a second request
walks over the same rows, and adds what the first has not, or not yet.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from uuid import UUID, uuid5

from django.db import IntegrityError

from chatapp.accounts.models import User
from chatapp.attachments import storing
from chatapp.attachments.models import Attachment
from chatapp.chat import deletion, index
from chatapp.chat.files import drop_if_unused
from chatapp.chat.loading import messages_by_id
from chatapp.chat.models import Call, CallState, Conversation, Message
from chatapp.connections import taking_turns
from chatapp.sharing.links import Branch
from streaming import codec
from streaming.deltas import Content, Given, Picture, ProviderState

_UNSETTLED = (CallState.AWAITING, CallState.APPROVED, CallState.RUNNING)
_SAME = ("role", "status", "reason", "model", "cursor", "ended_at")


class LinkGoneError(Exception):
    """The original was deleted while it was being copied."""


def copy_for(reader: User, branch: Branch) -> Conversation:
    """Asking again gives the same copy. The branch's last answer must have ended."""
    id_ = uuid5(branch.link.id, f"{reader.id} {branch.path[-1]}")
    chat = Conversation(id=id_, owner=reader, title=branch.title)
    if Message.objects.filter(request_key=_key(chat, branch.path[-1])).exists():
        return chat
    copies: dict[str, Attachment] = {}
    try:
        for file in branch.files():
            copies[str(file.id)] = storing.duplicate(file, reader)
        _copy_messages(branch, chat, copies)
    except Exception:  # half a copy would pass for the whole
        for half in reader.conversations.filter(id=id_):
            deletion.delete(half)
        raise
    finally:
        drop_if_unused(file.id for file in copies.values())
    return chat


def _key(chat: Conversation, original_id: int) -> UUID:
    return uuid5(chat.id, str(original_id))


def _copy_messages(
    branch: Branch, chat: Conversation, files: Mapping[str, Attachment]
) -> None:
    parent_id = None
    for message in messages_by_id(branch.path):
        if message is None:
            raise LinkGoneError
        branch.hide_private_results(message)
        with suppress(IntegrityError), taking_turns():  # or it is there already
            if parent_id is None:
                chat.save(force_insert=True)
                index.add_title(chat)
            _copy(message, chat, parent_id, files)
        copies = Message.objects.values_list("id", flat=True)
        parent_id = copies.get(request_key=_key(chat, message.id))


def _copy(
    message: Message,
    chat: Conversation,
    parent_id: int | None,
    files: Mapping[str, Attachment],
) -> None:
    content = list(_content(message, files))
    copy = Message.objects.create(
        conversation=chat,
        parent_id=parent_id,
        request_key=_key(chat, message.id),
        parts=[*map(codec.encode, content)],
        **{name: getattr(message, name) for name in _SAME},
    )
    copy.attachments.add(*(files[str(it.id)] for it in message.attachments.all()))
    Call.objects.bulk_create(
        Call(
            answer=copy,
            number=call.number,
            state=CallState.SKIPPED if call.state in _UNSETTLED else call.state,
            result=call.result,
            is_error=call.is_error,
            quotes=[[str(files[id_].id), *place] for id_, *place in call.quotes],
            sources=call.sources,
        )
        for call in message.calls.all()
    )
    index.add_message(copy, content)


def _content(message: Message, files: Mapping[str, Attachment]) -> Iterator[Content]:
    for part in message.content:
        if isinstance(part, Picture) and part.file_id in files:
            yield Picture(str(files[part.file_id].id))
        elif not isinstance(part, Given | ProviderState):
            yield part
