"""The record of what a model was given of a file, which is stored with its answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from streaming import ranges
from streaming.documents import Document, Passage, Unit
from streaming.ranges import Ranges
from streaming.tools.base import Quote


@dataclass(frozen=True)
class Portion:
    """These fields are stored and exported, so they stay."""

    id: str
    name: str
    unit: str
    pages: Ranges  # of which it got anything
    missing: Ranges  # pages of which it did not get everything
    unseen: Ranges = ()  # those of the missing that are scans
    passages: Ranges = ()
    searchable: bool = False  # the model had tools to get the rest
    caveats: Sequence[Sequence[str]] = ()  # what reading the file had left out

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Portion":
        """Fields that a later release has added are passed over."""
        return cls(**{f.name: stored[f.name] for f in fields(cls) if f.name in stored})

    def after(self, earlier: "Portion") -> "Portion":
        """With what an earlier round of the same answer was given."""
        return replace(
            self,
            pages=ranges.union(self.pages, earlier.pages),
            passages=ranges.union(self.passages, earlier.passages),
            missing=ranges.common(self.missing, earlier.missing),
            unseen=ranges.common(self.unseen, earlier.missing),
        )


def portion_of(
    document: Document,
    given: Iterable[Passage],
    quotes: Iterable[Quote],
    *,
    searchable: bool,
) -> Portion:
    given = list(given)
    unseen = {
        p.page
        for p in document.passages
        if p.is_scan and document.unit is not Unit.TILE
    }
    unseen -= {p.page for p in given if p.picture}
    got: list[Passage | Quote] = [*given, *quotes]
    by_number = {it.number: it for it in got if it.page not in unseen}
    counts = Counter(it.page for it in by_number.values())
    whole = {it.page for it in by_number.values() if counts[it.page] == it.per_page}
    return Portion(
        document.id,
        document.name,
        document.unit.value,
        pages=ranges.of(counts),
        missing=ranges.of(set(range(1, document.page_count + 1)) - whole),
        unseen=ranges.of(unseen),
        passages=ranges.of(by_number),
        searchable=searchable,
        caveats=document.caveats,
    )
