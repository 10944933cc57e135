"""The stretch of one branch that a page shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, takewhile
from operator import attrgetter

from django.http import Http404
from django.utils import timezone

from chatapp import limits
from chatapp.chat.models import Call, Conversation, Message, Role
from chatapp.chat.rendering import rendered
from chatapp.chat.tree import Tree
from chatapp.chat.turn_text import joined_text
from chatapp.web.given import GivenFiles
from chatapp.web.place import Place
from streaming.deltas import ToolCall
from streaming.renderer.jobs import SOURCE_LIST, Facts, Page
from streaming.structured.parsing import parse
from streaming.structured.tables import main_table


@dataclass(frozen=True)
class Shown:
    """A message in its place on the page."""

    message: Message
    page: Page
    versions: list[int]
    owner_id: int
    turn: Sequence[Message] = ()  # all of the turn that it ends, if that is on the page

    @property
    def parts_with_calls(self) -> Iterator[tuple[str, str, Facts, Call | None]]:
        calls = iter(self.message.calls.all())
        for kind, html, facts in self.page.parts:
            call = next(calls, None) if kind == ToolCall.kind else None
            if kind != SOURCE_LIST:
                yield kind, html, facts, call

    @property
    def markdown(self) -> str | None:
        """For Copy, which then needs no server. A long turn's is fetched."""
        size = sum(len(part.get("text", "")) for m in self.turn for part in m.parts)
        if not self.turn or size > limits.TIDIED_AT_ONCE_CHARS:
            return None
        return joined_text(self.turn, self.owner_id)

    @cached_property
    def files(self) -> GivenFiles | None:
        """A round of calls leaves them to the round that follows."""
        return None if self.message.calls.all() else GivenFiles(self.message)

    @property
    def downloads(self) -> list[str]:
        """The kinds of file that its result can be saved as."""
        if (result := self.message.result) is None:
            return []
        return ["json", "csv"] if main_table(parse(result)) else ["json"]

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


@dataclass(frozen=True)
class Thread:
    shown: list[Shown] = field(default_factory=list)
    leaf: Message | None = None  # the branch's last message, which may not be shown
    has_earlier: bool = False
    has_later: bool = False
    is_newest: bool = True  # the branch that the chat's own address opens
    running_elsewhere: list[int] = field(default_factory=list)  # in other branches


def load(conversation: Conversation, place: Place) -> Thread:
    tree = Tree(conversation)
    if place.at is not None and place.at not in tree:
        raise Http404
    usual_leaf = tree.newest_under(conversation.kept_answer)
    path = tree.path_to(usual_leaf if place.at is None else tree.newest_under(place.at))
    stretch = load_path(conversation, tree, path, place)
    return replace(
        stretch,
        is_newest=path[-1] == usual_leaf,
        running_elsewhere=[id_ for id_ in tree.running if id_ not in path],
    )


def load_path(
    conversation: Conversation, tree: Tree, path: list[int], place: Place
) -> Thread:
    window = place.window(path)
    if not window:
        raise Http404
    by_id = _messages([*window, path[-1]])
    return Thread(
        _shown([by_id[id_] for id_ in window], tree, conversation.owner_id),
        leaf=by_id[path[-1]],
        has_earlier=window[0] != path[0],
        has_later=window[-1] != path[-1],
    )


def load_turn(conversation: Conversation, tree: Tree, answer_id: int) -> list[Shown]:
    """One version of an answer, with the rounds and continuations that follow it."""
    path = tree.path_to(tree.newest_under(answer_id))
    onward = path[path.index(answer_id) :][: limits.MESSAGES_PER_PAGE]
    by_id = _messages(onward)
    turn = takewhile(lambda m: m.role == Role.ASSISTANT, map(by_id.__getitem__, onward))
    return _shown(list(turn), tree, conversation.owner_id)


def _messages(ids: list[int]) -> dict[int, Message]:
    rows = Message.objects.select_related("parent", "case").defer("parent__parts")
    return rows.prefetch_related("attachments", "calls").in_bulk(ids)


def _shown(messages: list[Message], tree: Tree, owner_id: int) -> list[Shown]:
    pages = rendered([m for m in messages if m.role == Role.ASSISTANT], owner_id)
    turns = dict(_whole_turns(messages))
    return [
        Shown(
            m,
            pages.get(m.id, Page()),
            tree.versions_of(m.id),
            owner_id,
            turns.get(m.id, ()),
        )
        for m in messages
    ]


def _whole_turns(messages: list[Message]) -> Iterator[tuple[int, list[Message]]]:
    """Those that have ended, by their last answers' ids."""
    for role, run in groupby(messages, attrgetter("role")):
        first, *_ = turn = list(run)
        is_whole = first.parent and first.parent.role == Role.USER
        if role == Role.ASSISTANT and is_whole and not turn[-1].is_streaming:
            yield turn[-1].id, turn
