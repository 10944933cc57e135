"""Writing an export's chats, in transactions that hold up no answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID, uuid4

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.catalog.menu import IMPORTED
from chatapp.chat import index, turns
from chatapp.chat.ending import status_for
from chatapp.chat.entry_text import EntryText, entry_text
from chatapp.chat.models import Call, Conversation, Message, Role
from chatapp.chat.tree import Tree
from chatapp.connections import taking_turns
from chatapp.importing.files import Files
from chatapp.importing.models import Import, ImportedChat
from chatapp.importing.projects import Projects
from chatapp.importing.records import Chat, Entry
from chatapp.importing.rows import id_for, insert, model_key, own_ids
from streaming import codec
from streaming.deltas import Content, Given, LeftOut, Picture, text_of
from streaming.remedies import Remedy


class Outcome(StrEnum):
    """Each is one of an import's counts."""

    IMPORTED = "imported"
    ALREADY_THERE = "already_there"
    SKIPPED = "skipped"
    FAILED = "failed"


class _Prepared(NamedTuple):
    entry: Entry
    message: Message
    files: list[Attachment]
    text: EntryText


class Chats:
    """For one import. Doing any of this again adds nothing."""

    def __init__(self, run: Import, files: Files, projects: Projects) -> None:
        self._run, self._owner = run, run.owner
        self._files, self._projects = files, projects

    def store(self, chat: Chat) -> Outcome:
        if not any(entry.content or entry.files for entry in chat.entries):
            return Outcome.SKIPPED
        if self._owner.conversations.filter(id__in=own_ids(chat.key)).exists():
            return Outcome.ALREADY_THERE
        id_ = id_for(self._owner, chat.key)
        earlier = list(ImportedChat.objects.filter(conversation=id_))
        ids = {key: n for it in earlier for key, n in it.message_ids.items()}
        new = [entry for entry in chat.entries if entry.key not in ids]
        place = self._run.id, self._run.position
        # After a restart, this record may have been begun.
        added = next((it for it in earlier if (it.run_id, it.position) == place), None)
        if not (new or added):
            return Outcome.ALREADY_THERE
        there = Conversation.objects.filter(id=id_).first() if earlier else None
        conversation = there or self._new_chat(id_, chat)
        added = added or ImportedChat(
            run=self._run,
            position=self._run.position,
            conversation_id=id_,
            kept_before=conversation.kept_answer,
            active_before=conversation.active_at,
        )
        for start in range(0, len(new), limits.IMPORTED_PER_WRITE):
            some = new[start : start + limits.IMPORTED_PER_WRITE]
            prepared = [self._prepared(entry, conversation) for entry in some]
            with taking_turns():
                self._write(conversation, prepared, ids, added)
                if some[-1] is new[-1]:
                    _finish(conversation, chat, ids)
        return Outcome.IMPORTED

    def _new_chat(self, id_: UUID, chat: Chat) -> Conversation:
        """Not yet saved."""
        first = next(it for it in chat.entries if it.content or it.files)
        opening = text_of(first.content) or ", ".join(it.name for it in first.files)
        title = turns.as_title(chat.title.strip() or opening) or "…"
        began = chat.created_at or first.created_at or self._run.created_at
        return Conversation(
            id=id_,
            owner=self._owner,
            project=self._projects.store(chat.folder, title) if chat.folder else None,
            title=title,
            pinned=chat.is_pinned,
            created_at=began,
            active_at=began,
            **chat.setup,
        )

    def _prepared(self, entry: Entry, conversation: Conversation) -> _Prepared:
        """All that is slow, before the transaction."""
        files = {file.key: self._files.store(file) for file in entry.files}
        content = list(self._with_file_ids(entry.content, files))
        at = entry.created_at or conversation.created_at
        message = Message(
            conversation_id=conversation.id,
            role=Role.ASSISTANT if entry.is_answer else Role.USER,
            parts=[*map(codec.encode, content)],
            status=status_for(entry.reason),
            reason=entry.reason,
            model=model_key(entry.model),
            rating=entry.rating,
            created_at=at,
            ended_at=at if entry.is_answer else None,
            cursor=int(entry.is_answer),
        )
        text = entry_text(self._owner.id, content, entry.is_answer)
        return _Prepared(entry, message, list(files.values()), text)

    def _with_file_ids(
        self, content: Sequence[Content], files: dict[str, Attachment]
    ) -> Iterator[Content]:
        for part in content:
            if isinstance(part, Picture):
                file = files.get(part.file_id)
                lost = LeftOut((Remedy.LOST_PICTURE.value,))
                yield Picture(str(file.id)) if file and file.is_image else lost
            elif isinstance(part, Given):
                named = (
                    it | {"id": str(id_for(self._owner, it["id"]))} for it in part.files
                )
                yield replace(part, files=tuple(named))
            else:
                yield part

    def _write(
        self,
        conversation: Conversation,
        prepared: list[_Prepared],
        ids: dict[str, int],
        added: ImportedChat,
    ) -> None:
        if is_new := conversation._state.adding:
            insert(conversation)
        for entry, message, files, _ in prepared:
            message.parent_id = ids.get(entry.parent or "")
            insert(message)
            ids[entry.key] = added.message_ids[entry.key] = message.id
            if files:
                message.attachments.add(*files)
            calls = enumerate(entry.calls)
            Call.objects.bulk_create(
                Call(answer=message, number=n, **it) for n, it in calls
            )
        texts = [(it.message, it.text) for it in prepared]
        index.add_imported(conversation, texts, with_title=is_new)
        added.save()


def _finish(conversation: Conversation, chat: Chat, ids: dict[str, int]) -> None:
    times: list[datetime | None] = [it.created_at for it in chat.entries]
    last = chat.active_at or max(filter(None, times), default=conversation.active_at)
    shown = ids.get(chat.shown or "")
    stored = conversation.messages.values_list("id", flat=True)
    if own := set(stored) - set(ids.values()):  # it has been written in here
        shown = conversation.kept_answer or max(own)
    active_at = max(last, conversation.active_at)
    row = Conversation.objects.filter(id=conversation.id)
    row.update(active_at=active_at, kept_answer=shown)
    if chat.queued and not conversation.queued.exists():
        last_shown = Tree(conversation).newest_under(shown)
        assert last_shown
        for text in chat.queued[: limits.QUEUED_PER_CHAT]:
            conversation.queued.create(
                after_id=last_shown,
                text=text,
                refusal=IMPORTED,
                request_id=uuid4(),
                request_key=uuid4(),
            )
