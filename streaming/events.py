"""What a provider yields: an answer's content, and news of its request."""

from dataclasses import astuple, dataclass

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

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Receipt:
    """The provider's id for this request, which its support will ask for."""

    request_id: str


@dataclass(frozen=True)
class Finish:
    """The provider's own word for the end, and our reason if that cut the answer."""

    word: str | None
    reason: Reason | None = None


Delta = Content | Usage | Receipt | Finish
