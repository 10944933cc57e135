"""A reader's own copy of a shared branch. It has none of the owner's set-up."""

from collections.abc import Iterator, Mapping
from uuid import uuid5

from django.db import IntegrityError

from chatapp.accounts.models import User
from chatapp.attachments import storing
from chatapp.attachments.models import Attachment
from chatapp.chat import deletion, files, index
from chatapp.chat.loading import messages_by_id
from chatapp.chat.models import Call, CallState, Conversation, Message
from chatapp.connections import taking_turns
from chatapp.sharing.links import Branch, hide_private_results
from streaming import codec
from streaming.deltas import Content, Given, Picture, ProviderState

_UNSETTLED = (CallState.AWAITING, CallState.APPROVED, CallState.RUNNING)


def copy_for(reader: User, branch: Branch) -> Conversation:
    """Asking again gives the same copy. Its last answer must have ended."""
    id_ = uuid5(branch.link.id, f"{reader.id} {branch.path[-1]}")
    chat = Conversation(id=id_, owner=reader, title=branch.chat.title)
    try:
        with taking_turns():
            chat.save(force_insert=True)
            index.add_title(chat)
    except IntegrityError:
        return reader.conversations.get(id=id_)
    copies: dict[str, Attachment] = {}
    try:
        for file in branch.files():
            copies[str(file.id)] = storing.duplicate(file, reader)
        parent = None
        for message in filter(None, messages_by_id(branch.path)):
            with taking_turns():
                parent = _copy(message, chat, parent, copies)
    except Exception:  # half a copy would pass for the whole
        deletion.delete(chat)
        files.drop_if_unused(file.id for file in copies.values())
        raise
    return chat


def _copy(
    message: Message,
    chat: Conversation,
    parent: Message | None,
    copies: Mapping[str, Attachment],
) -> Message:
    content = list(_content(message, copies))
    same = ("role", "status", "reason", "model", "cursor", "ended_at")
    copy = chat.messages.create(
        parent=parent,
        parts=[*map(codec.encode, content)],
        **{name: getattr(message, name) for name in same},
    )
    copy.attachments.add(*(copies[str(it.id)] for it in message.attachments.all()))
    hide_private_results(message, set(copies))
    Call.objects.bulk_create(
        Call(
            answer=copy,
            number=call.number,
            state=CallState.SKIPPED if call.state in _UNSETTLED else call.state,
            result=call.result,
            is_error=call.is_error,
            sources=call.sources,
        )
        for call in message.calls.all()
    )
    index.add_message(copy, content)
    return copy


def _content(message: Message, copies: Mapping[str, Attachment]) -> Iterator[Content]:
    for part in message.content:
        if isinstance(part, Picture) and part.file_id in copies:
            yield Picture(str(copies[part.file_id].id))
        elif not isinstance(part, Given | ProviderState):
            yield part
