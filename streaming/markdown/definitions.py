"""What an ended answer defines: links, footnotes and numbered sources."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from markdown_it.common.utils import normalizeReference

from .characters import CJK

# What stands between the brackets of `[1]`, `[S2]`, `[Source 3]` or `[来源4]`.
SOURCE_LABEL = rf"(?:[A-Z]|[^\W\d_]{{1,10}} |[{CJK}]{{1,4}})?[0-9]{{1,3}}"
_LABEL = re.compile(r"\[([^\[\]]+)\]")


@dataclass(slots=True)
class Definitions:
    """Each may be used before it is defined. Links have an `href` and a `title`."""

    mentions: Counter[str]  # of whatever stands in square brackets
    links: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, dict[str, str]] = field(default_factory=dict)
    notes: set[str] = field(default_factory=set)

    @classmethod
    def expected_in(cls, text: str) -> "Definitions":
        return cls(Counter(map(normalizeReference, _LABEL.findall(text))))

    def is_used(self, label: str) -> bool:
        """Whether a label occurs anywhere but in its own definition."""
        return self.mentions[normalizeReference(label)] > 1

    def add_source(self, label: str, link: dict[str, str]) -> None:
        self.sources.setdefault(normalizeReference(label), link)

    def source(self, label: str) -> dict[str, str] | None:
        return self.sources.get(normalizeReference(label))
