"""What a link opens, and for how long."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, QuerySet

from chatapp import limits
from chatapp.accounts.sessions import SessionTicket
from chatapp.attachments.models import Attachment
from chatapp.chat import queue
from chatapp.chat.models import Message
from chatapp.chat.tree import Tree
from chatapp.sharing.models import Link, Policy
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

    def files(self) -> QuerySet[Attachment]:
        links = Message.attachments.through.objects.filter(
            message__conversation=self.chat
        )
        on_path = set(self.path)
        rows = links.values_list("message", "attachment")
        ids = {file_id for message_id, file_id in rows if message_id in on_path}
        return Attachment.objects.filter(id__in=ids)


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


def hide_private_results(message: Message, shared_ids: set[str]) -> None:
    """In memory only. A tool may have quoted a project's file, which is private."""
    for call in message.calls.all():
        if any(file_id not in shared_ids for file_id, *_ in call.quotes):
            call.result, call.is_error, call.quotes = Omission.PRIVATE, False, []
