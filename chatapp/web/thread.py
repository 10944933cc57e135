"""The stretch of one branch that a page shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Prefetch
from django.http import Http404
from django.utils import timezone

from chatapp.attachments.models import Attachment
from chatapp.chat.models import Call, Conversation, Message, Role
from chatapp.chat.rendering import Parts, html_parts
from chatapp.chat.tree import Tree
from chatapp.web import wording
from streaming import limits
from streaming.answer_view import Facts
from streaming.deltas import ToolCall
from streaming.reasons import Reason
from streaming.structured.parsing import parse
from streaming.structured.tables import main_table


@dataclass(frozen=True)
class Shown:
    """A message in its place on the page."""

    message: Message
    parts: Parts
    versions: list[int]

    @property
    def parts_with_calls(self) -> Iterator[tuple[str, str, Facts, Call | None]]:
        calls = iter(self.message.calls.all())
        for kind, html, facts in self.parts:
            yield (
                kind,
                html,
                facts,
                next(calls, None) if kind == ToolCall.kind else None,
            )

    @property
    def downloads(self) -> list[str]:
        """The kinds of file that its result can be saved as."""
        if (result := self.message.result) is None:
            return []
        return ["json", "csv"] if main_table(parse(result)) else ["json"]

    @property
    def note(self) -> str:
        reason = self.message.reason
        return str(wording.NOTES[Reason(reason)]) if reason else ""

    @property
    def silent_ms(self) -> float:
        """How long the model has yet to say its first word."""
        waited = timezone.now() - self.message.created_at
        return 0 if self.message.cursor else waited.total_seconds() * 1000

    @property
    def version(self) -> int:
        return self.versions.index(self.message.id) + 1

    @property
    def older(self) -> int | None:
        return max((v for v in self.versions if v < self.message.id), default=None)

    @property
    def newer(self) -> int | None:
        return min((v for v in self.versions if v > self.message.id), default=None)


class Thread(NamedTuple):
    shown: list[Shown]
    earlier: int | None = None  # where the stretch before this one starts


def load(
    conversation: Conversation,
    at: int | None = None,
    *,
    since: int | None = None,
    before: int | None = None,
) -> Thread:
    """The latest messages of the newest branch through `at`, and back to `since`."""
    tree = Tree(conversation)
    if at is not None and at not in tree:
        raise Http404
    path = tree.path_to(tree.newest_under(at))
    path = [id_ for id_ in path if before is None or id_ < before]
    start = max(0, len(path) - limits.MESSAGES_PER_PAGE)
    for wanted in (at, since):
        if wanted in path:
            start = min(start, path.index(wanted))

    names_only = Prefetch("attachments", Attachment.objects.defer("text"))
    messages = (
        Message.objects.select_related("parent", "case")
        .defer("parent__parts")
        .prefetch_related(names_only, "calls")
        .in_bulk(path[start:])
    )
    html = html_parts(m for m in messages.values() if m.role == Role.ASSISTANT)
    shown = [
        Shown(m, html.get(m.id, []), tree.versions_of(m.id))
        for m in map(messages.__getitem__, path[start:])
    ]
    earlier = path[max(0, start - limits.MESSAGES_PER_PAGE)] if start else None
    return Thread(shown, earlier)
