"""A text part as a reader sees it, with the marks of its sources."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple

from streaming import limits, mark_places
from streaming.deltas import Source
from streaming.mark_places import Place
from streaming.markdown import View, marks
from streaming.source_list import is_link, site_of


class _Point(NamedTuple):
    """How far the text has been read. Views never change, so it can be gone back to."""

    view: View = View()
    read: int = 0
    marks: int = 0  # that have been tried


@dataclass(frozen=True)
class SourcedText:
    """Its view depends on the text and the sources, and not on how they arrived."""

    start: int = 0  # in the answer's whole text
    text: str = ""
    sources: Sequence[Source] = ()  # links only, with their places in this text
    view: View = field(default_factory=View)
    now: _Point = field(default_factory=_Point)
    before_last_mark: _Point = field(default_factory=_Point)
    is_complete: bool | None = None  # None until it has ended

    def extend(self, more: str) -> "SourcedText":
        text = self.text + more
        if not self.sources:
            view = self.view.extend(more)
            return SourcedText(self.start, text, (), view, _Point(view, len(text)))
        ahead = [s for s in self.sources if (s.at or 0) > len(self.text)]
        return replace(self, text=text)._after(ahead)

    def end(self, complete: bool) -> "SourcedText":
        return replace(self, is_complete=complete)._read_from(self.now)

    def citing(self, of_answer: Sequence[Source]) -> "SourcedText":
        """Given all of the answer's sources so far."""
        sources = [
            source if source.at is None else replace(source, at=source.at - self.start)
            for source in of_answer
            if is_link(source) and (source.at is None or source.at > self.start)
        ]
        new = sources[len(self.sources) :]
        return replace(self, sources=sources)._after(new) if new else self

    def _after(self, new: Sequence[Source]) -> "SourcedText":
        """It goes back as far as these sources change what has been read."""
        first = min((place.start for place in self._places(new, 0)), default=inf)
        has_ended = self.is_complete is not None
        if has_ended and first == inf:
            return self
        first = min(first, self._settled)
        points = [*([] if has_ended else [self.now]), self.before_last_mark, _Point()]
        return self._read_from(next(it for it in points if it.read <= first))

    def _read_from(self, point: _Point) -> "SourcedText":
        text, settled, (view, read, marks) = self.text, self._settled, point
        before = self.before_last_mark if point is self.now else point
        for place in self._places(self.sources, read):
            is_settled = self.is_complete is not None or place.start < settled
            if place.start >= read and is_settled and marks < limits.SOURCE_MARKS:
                before = _Point(
                    view.extend(text[read : place.start]), place.start, marks
                )
                view, read = _marked(before.view, text, place), place.end
                marks += 1
        now = _Point(view.extend(text[read:settled]), max(read, settled), marks)
        view = now.view if self.is_complete is None else now.view.end(self.is_complete)
        return replace(self, view=view, now=now, before_last_mark=before)

    def _places(self, sources: Sequence[Source], start: int) -> list[Place]:
        # A place past the end is a later part's, or is yet to come.
        near = range(start - mark_places.WORD_CHARS, len(self.text) + 1)
        placed = [s for s in sources if s.at is not None and s.at in near]
        places = [
            *mark_places.given_places(self.text, placed),
            *mark_places.written_places(self.text, start, sources),
        ]
        return sorted(places, key=lambda place: place[:2])

    @property
    def _settled(self) -> int:
        if self.is_complete is None:
            return mark_places.settled_chars(self.text)
        return len(self.text)


def _marked(view: View, text: str, place: Place) -> View:
    written, targets = text[place.start : place.end], _targets(place.sources)
    mark = marks.linked(written, targets) if written else marks.added(targets)
    return view.with_mark(mark) or view.extend(written)


def _targets(sources: Mapping[int, Source]) -> dict[int, marks.Target]:
    return {
        number: marks.Target(source.url, site_of(source))
        for number, source in sources.items()
    }
