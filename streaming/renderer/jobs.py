"""What the renderer is asked, and what it gives back."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from streaming.deltas import Content
from streaming.envelope import Envelope
from streaming.stretch import Ending, Stretch

SHOWN_KINDS = [
    "text",
    "reasoning",
    "data",
    "tool-call",
    "search",
    "picture",
    "problem",
    "trimmed",
    "left-out",
    "unknown",
]
SOURCE_LIST = "sources"  # last among a page's parts, but shown apart from them

Facts = dict[str, str]  # plain text, for the slots around a part's HTML
Parts = Sequence[tuple[str, str, Facts]]  # each one's kind, HTML and facts


class PatchJob(NamedTuple):
    """From a reader's cursor to the end of a stretch, which may start further back."""

    reader_at: int
    stretch: Stretch
    is_plain: bool = False


class PageJob(NamedTuple):
    """A whole answer at one cursor."""

    answer_id: int
    cursor: int
    content: Sequence[Content]  # its chunks or, once it has ended, its parts
    ending: Ending | None
    is_plain: bool = False


class Page(NamedTuple):
    parts: Parts = ()
    is_plain: bool = False  # then only plain patches fit it

    @property
    def source_list(self) -> str:
        return "".join(html for kind, html, _ in self.parts if kind == SOURCE_LIST)


class Frame(NamedTuple):
    """An envelope's bytes, and where they leave a reader."""

    record: bytes
    cursor: int
    is_last: bool  # it is an `end` or a `reset`

    @classmethod
    def reset(cls, answer_id: int, cursor: int, cause: str) -> "Frame":
        return cls(Envelope.reset(answer_id, cursor, cause).encode(), cursor, True)


class Declined(Enum):
    """Why the renderer's child gave no frame."""

    NO_VIEW = auto()  # it needs the log from the start
    NOT_SMALL = auto()  # the step would hold others up
    FAILED = auto()


def size_of(content: Sequence[Content]) -> int:
    return sum(len(each.text) for each in content)
