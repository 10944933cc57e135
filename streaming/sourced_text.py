"""A text part as a reader sees it, with the marks of its sources."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from streaming import limits, mark_places
from streaming.deltas import Source
from streaming.mark_places import Place
from streaming.markdown import View, marks
from streaming.source_list import is_link, site_of


@dataclass(frozen=True)
class SourcedText:
    """Its view depends on the text and the sources, and not on how they arrived."""

    start: int = 0  # in the answer's whole text
    text: str = ""
    sources: Sequence[Source] = ()  # links only, with their places in this text
    view: View = field(default_factory=View)
    read: int = 0  # how much of the text the view has had
    marks_tried: int = 0
    is_complete: bool | None = None  # None until it has ended

    def extend(self, more: str) -> "SourcedText":
        text = self.text + more
        if not self.sources:
            view = self.view.extend(more)
            return SourcedText(self.start, text, (), view, len(text))
        return replace(self, text=text)._caught_up()

    def end(self, complete: bool) -> "SourcedText":
        ended = replace(self, is_complete=complete)._caught_up()
        return replace(ended, view=ended.view.end(complete))

    def citing(self, of_answer: Sequence[Source]) -> "SourcedText":
        """Given all of the answer's sources so far."""
        sources = [
            source if source.at is None else replace(source, at=source.at - self.start)
            for source in of_answer
            if is_link(source) and (source.at is None or source.at > self.start)
        ]
        new = sources[len(self.sources) :]
        if not new:
            return self
        if self.is_complete is None and not self._has_passed(new):
            return replace(self, sources=sources)._caught_up()
        again = SourcedText(self.start, self.text, sources)._caught_up()
        return again if self.is_complete is None else again.end(self.is_complete)

    def _has_passed(self, new: Sequence[Source]) -> bool:
        """Whether the view holds text that they would have changed."""
        given = mark_places.given_places(self.text, new)
        written = next(mark_places.written_places(self.text, 0, new), None)
        starts = [place.start for place in given + ([written] if written else [])]
        settled = mark_places.settled_chars(self.text)
        return min([*starts, settled]) < self.read

    def _caught_up(self) -> "SourcedText":
        text, view, read, tried = self.text, self.view, self.read, self.marks_tried
        has_ended = self.is_complete is not None
        is_sure = has_ended or not self.sources
        settled = len(text) if is_sure else mark_places.settled_chars(text)
        # A place past the end is a later part's, or is yet to come.
        due = [s for s in self.sources if s.at is not None and s.at <= len(text)]
        places = [
            *mark_places.given_places(text, due),
            *mark_places.written_places(text, read, self.sources),
        ]
        for place in sorted(places, key=lambda place: place[:2]):
            is_settled = has_ended or place.start < settled
            if place.start >= read and is_settled and tried < limits.SOURCE_MARKS:
                view = _marked(view.extend(text[read : place.start]), text, place)
                read, tried = place.end, tried + 1
        view = view.extend(text[read:settled])
        return replace(self, view=view, read=max(read, settled), marks_tried=tried)


def _marked(view: View, text: str, place: Place) -> View:
    written, targets = text[place.start : place.end], _targets(place.sources)
    mark = marks.linked(written, targets) if written else marks.added(targets)
    return view.with_mark(mark) or view.extend(written)


def _targets(sources: Mapping[int, Source]) -> dict[int, marks.Target]:
    return {
        number: marks.Target(source.url, site_of(source))
        for number, source in sources.items()
    }
