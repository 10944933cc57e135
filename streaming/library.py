"""A chat's files, and which of their passages there is room to give a model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from streaming import limits
from streaming.documents import Document, Passage, Unit, tokens_in
from streaming.tools.base import Tool

_IN_PART = (
    "These files are too long to give you whole. Where you have too little of one to "
    "answer from, {}."
)
_WITH_TOOLS = _IN_PART.format("search or read it with your tools")
_WITH_NO_TOOLS = _IN_PART.format("say so")
_MORE = "(There are {} more files.)"
_FRAME_TOKENS = tokens_in(_WITH_TOOLS + _MORE)


class Hit(NamedTuple):
    file_id: str
    number: int  # of the passage


class Room(NamedTuple):
    """In tokens."""

    free: int  # for files, results and earlier talk together
    results: int  # that this question's calls have brought
    last_talk: int  # the question before this one, and its answer


class Material(NamedTuple):
    text: str
    pictures: Sequence[Path] = ()


@dataclass(frozen=True)
class Library:
    documents: Sequence[Document] = ()  # the project's, and then the chat's by age
    hits: Sequence[Hit] = ()  # for the question, the best first
    tools: Sequence[Tool] = ()  # to search and read with
    shows_pictures: bool = True

    # What `within` has chosen. A file with no passage here is only named.
    given: Mapping[str, Sequence[Passage]] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        return all(map(self.has_whole, self.documents))

    def has_whole(self, document: Document) -> bool:
        return len(self.given.get(document.id, ())) == document.passage_count

    @property
    def tokens(self) -> int:
        named = (it.tag_tokens for it in self.documents if it.id in self.given)
        passages = (p.tokens for some in self.given.values() for p in some)
        return sum(named) + sum(passages) + (0 if self.is_whole else _FRAME_TOKENS)

    @property
    def has_pictures(self) -> bool:
        return any(p.picture for some in self.given.values() for p in some)

    def whole(self, ids: Iterable[str]) -> Material:
        """Those of these files that are given whole."""
        wanted = set(ids)
        return self._quote(
            it for it in self.documents if it.id in wanted and self.has_whole(it)
        )

    def excerpts(self) -> Material:
        """Of the others. These vary with the question, so they go beside it."""
        others = [it for it in self.documents if not self.has_whole(it)]
        if not others:
            return Material("")
        text, pictures = self._quote(it for it in others if it.id in self.given)
        unnamed = sum(it.id not in self.given for it in others)
        advice = _WITH_TOOLS if self.tools else _WITH_NO_TOOLS
        lines = [advice, text, _MORE.format(unnamed) if unnamed else ""]
        return Material("\n\n".join(filter(None, lines)), pictures)

    def within(self, room: Room) -> "Library":
        """Files come before earlier talk, and share the room with results."""
        free = max(room.free, limits.LEAST_FILE_TOKENS)
        for_files = free - min(room.results, free // 2)
        choice = _Choice(self)
        if all(choice.take_whole(it, for_files) for it in self._by_need()):
            return replace(self, given=choice.given())

        tools = sum(tokens_in(tool.summary) for tool in self.tools)
        for_files = min(for_files, free - min(room.last_talk, free // 4))
        for_files = max(for_files - tools - _FRAME_TOKENS, limits.LEAST_FILE_TOKENS)
        return replace(self, given=self._choose(for_files, free))

    def _choose(self, most: int, free: int) -> dict[str, Sequence[Passage]]:
        choice, of_project = _Choice(self), 0
        for document in self._by_need():
            if not document.is_the_projects:
                choice.take_whole(document, min(most, free * 3 // 4))
            elif of_project + document.tokens <= free // 4:  # the rest may be searched
                choice.take_whole(document, most - free // 8)
                of_project += document.tokens
        unpaged = {it.id for it in self.documents if it.unit is Unit.PART}
        hits = [hit for hit in self.hits if not choice.has(hit)]
        for hit in hits[: limits.HITS_BESIDE_TOOLS if self.tools else None]:
            if choice.take(hit, most) and hit.file_id in unpaged:
                choice.take(Hit(hit.file_id, 0), most)  # a table's headings are there
        names_end = min(most, choice.tokens + free // 8)
        for document in self._by_need():
            choice.name(document, names_end)
        for document in self._by_need():
            if not document.is_the_projects or not self.hits:
                choice.take_opening(document, most, only_first=bool(self.tools))
        return choice.given()

    def _by_need(self) -> list[Document]:
        """The chat's own from the newest, and then the project's from the smallest."""
        own = [it for it in reversed(self.documents) if not it.is_the_projects]
        shared = (it for it in self.documents if it.is_the_projects)
        return own + sorted(shared, key=lambda document: document.passage_count)

    def _quote(self, documents: Iterable[Document]) -> Material:
        given = [(document, self.given[document.id]) for document in documents]
        text = "\n\n".join(document.quote(some) for document, some in given)
        return Material(
            text, [p.picture for _, some in given for p in some if p.picture]
        )


class _Choice:
    """Passages as they are picked. Each method's `most` bounds the total so far."""

    def __init__(self, library: Library) -> None:
        self.tokens = 0
        self._pictures_left = limits.FILE_PICTURES if library.shows_pictures else 0
        self._documents = {document.id: document for document in library.documents}
        self._at_hand = {
            Hit(document.id, passage.number): passage
            for document in library.documents
            for passage in document.passages
        }
        self._taken: dict[str, dict[int, Passage]] = {}

    def given(self) -> dict[str, Sequence[Passage]]:
        return {id_: sorted(some.values()) for id_, some in self._taken.items()}

    def has(self, hit: Hit) -> bool:
        return hit.number in self._taken.get(hit.file_id, {})

    def name(self, document: Document, most: int) -> None:
        self._add(document, [], most)

    def take_whole(self, document: Document, most: int) -> bool:
        return document.is_at_hand and self._add(document, document.passages, most)

    def take(self, hit: Hit, most: int) -> bool:
        document = self._documents[hit.file_id]
        return self.has(hit) or self._add(document, [self._at_hand[hit]], most)

    def take_opening(self, document: Document, most: int, *, only_first: bool) -> None:
        """No tool gives a picture, so scanned pages are taken wherever they are."""
        for at, passage in enumerate(document.passages):
            is_wanted = at == passage.number and not (only_first and at)
            hit = Hit(document.id, passage.number)
            if (is_wanted or passage.picture) and not self.take(hit, most):
                return

    def _add(self, document: Document, passages: Sequence[Passage], most: int) -> bool:
        shown = list(self._as_shown(passages))
        tokens = self.tokens + sum(passage.tokens for passage in shown)
        tokens += 0 if document.id in self._taken else document.tag_tokens
        if tokens > most:
            return False
        self.tokens = tokens
        self._pictures_left -= sum(bool(passage.picture) for passage in shown)
        self._taken.setdefault(document.id, {}).update((p.number, p) for p in shown)
        return True

    def _as_shown(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        left = self._pictures_left
        for passage in passages:
            left -= bool(passage.picture)
            yield passage if left >= 0 else passage._replace(picture=None)
