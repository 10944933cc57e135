"""What a provider yields: an answer's content, and news of its request."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

from streaming.deltas import Content
from streaming.reasons import Reason


@dataclass(frozen=True)
class Usage:
    """Totals so far, so a later one replaces an earlier one."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0  # among the input, as is the next
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0  # among the output
    searches: int = 0  # that the provider charges for

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Citation:
    """A source as a provider names it, which may be again and again."""

    url: str
    title: str = ""
    chars_back: int | None = None  # its place, from the end of the text so far
    number: int = 0  # if the provider's text calls it by one


@dataclass(frozen=True)
class Drawing:
    """A picture as it came, of which nothing has been checked."""

    base64: str


@dataclass(frozen=True)
class Pause:
    """The provider goes on with its answer if it is sent these back."""

    blocks: Sequence[dict[str, Any]]


@dataclass(frozen=True)
class Receipt:
    """The provider's id for this request, which its support will ask for."""

    request_id: str


@dataclass(frozen=True)
class Finish:
    """The provider's own word for the end, and our reason if that cut the answer."""

    word: str | None
    reason: Reason | None = None


Delta = Content | Citation | Drawing | Pause | Usage | Receipt | Finish
