"""What a link opens, and for how long."""

from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, QuerySet

from chatapp import limits
from chatapp.accounts.sessions import SessionTicket
from chatapp.attachments.models import Attachment
from chatapp.chat import queue, turns
from chatapp.chat.models import Call, Message
from chatapp.chat.tree import Tree
from chatapp.sharing.models import Link, Policy
from streaming import documents
from streaming.tools.wording import Omission


def is_allowed() -> bool:
    return not Policy.objects.filter(is_allowed=False).exists()


def open_links() -> QuerySet[Link]:
    is_off = Exists(Policy.objects.filter(is_allowed=False))
    return Link.objects.filter(~is_off, owner__is_active=True)


class Branch:
    """A link's messages. An answer that was still running brings its later rounds."""

    def __init__(self, link: Link) -> None:
        self.link, self.chat = link, link.message.conversation
        last = queue.last_of_turn(link.message)
        self.tree = Tree(self.chat)
        self.path = self.tree.path_to(last.id)

    @property
    def title(self) -> str:
        """The chat's own tells of its first question, which may be another version."""
        if self.path[0] == self.tree.versions_of(self.path[0])[0]:
            return self.chat.title
        first = self.chat.messages.get(id=self.path[0])
        return turns.title_of(turns.Question(first.text, first.attachments.all()))

    def files(self) -> QuerySet[Attachment]:
        return Attachment.objects.filter(id__in=self._file_ids)

    def hide_private_results(self, message: Message) -> None:
        """In memory only. A tool may have read a project's file, which is private."""
        for call in filter(self._is_private, message.calls.all()):
            call.result, call.is_error, call.quotes = Omission.PRIVATE, False, []

    def _is_private(self, call: Call) -> bool:
        if not call.quotes:  # a file's scanned pages give none, but its name is there
            return documents.CLOSING in call.result
        return any(file_id not in self._file_ids for file_id, *_ in call.quotes)

    @cached_property
    def _file_ids(self) -> set[str]:
        attached = Message.attachments.through.objects.filter(
            message__conversation=self.chat
        )
        rows, on_path = attached.values_list("message", "attachment"), set(self.path)
        return {str(file_id) for message_id, file_id in rows if message_id in on_path}


class LinkTicket(NamedTuple):
    """A reader's stream stays open while both their session and the link do."""

    session_key: str
    link_id: UUID
    check_seconds: float = limits.SHARE_CHECK_SECONDS

    @property
    def holder(self) -> str:
        return self.session_key

    def is_valid(self) -> bool:
        is_open = open_links().filter(id=self.link_id).exists()
        return is_open and SessionTicket(self.session_key, 0).is_valid()
