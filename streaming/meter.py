"""What one generation used, and how long its first token took."""

import math
import time
from dataclasses import dataclass

from streaming import limits
from streaming.deltas import Content, Search
from streaming.events import Usage
from streaming.prompt import Prompt

_NOTHING = Usage(0, 0)


@dataclass(frozen=True)
class UsageReport:
    tokens: Usage = _NOTHING
    is_estimated: bool = False  # the provider did not report all of it
    first_token_ms: int | None = None
    request_id: str = ""  # the provider's own


def guess_tokens(text: str) -> float:
    """Four ASCII characters make about a token, and so does one Chinese character."""
    return (len(text) + 1.5 * (len(text.encode()) - len(text))) / 4


def guess_input(prompt: Prompt) -> int:
    turns = prompt.turns()
    texts = [prompt.preamble, *(turn.whole_text for turn in turns)]
    extras = (limits.TURN_TOKENS + len(t.images) * limits.IMAGE_TOKENS for t in turns)
    return math.ceil(sum(map(guess_tokens, texts))) + sum(extras)


class Meter:
    """Adds up every attempt, since a provider may charge for one that it dropped."""

    def __init__(self) -> None:
        self.request_id = ""
        self._started = time.monotonic()
        self._first_token_ms: int | None = None
        self._earlier = UsageReport()
        self._prompt: Prompt | None = None  # of an attempt that may be charged for
        self._reported: Usage | None = None
        self._unreported = 0.0  # tokens heard since the last report
        self._searches = 0  # likewise

    def asking(self, prompt: Prompt) -> None:
        self._earlier = self.usage
        self._prompt, self._reported, self._unreported = prompt, None, 0.0
        self._searches = 0

    def refused(self) -> None:
        """The attempt failed before its first word, which costs nothing unreported."""
        self._prompt = None

    def heard(self, content: Content) -> None:
        if self._first_token_ms is None:
            self._first_token_ms = round((time.monotonic() - self._started) * 1000)
        self._unreported += guess_tokens(content.text)
        self._searches += isinstance(content, Search)

    def reported(self, usage: Usage) -> None:
        if usage != _NOTHING:  # which some servers send in place of a count
            self._reported, self._unreported, self._searches = usage, 0.0, 0

    @property
    def usage(self) -> UsageReport:
        usage, is_estimated = self._reported, bool(self._unreported)
        if usage is None:
            usage = Usage(guess_input(self._prompt) if self._prompt else 0, 0)
            is_estimated = self._prompt is not None
        earlier = self._earlier
        unreported = Usage(0, math.ceil(self._unreported), searches=self._searches)
        return UsageReport(
            earlier.tokens + usage + unreported,
            earlier.is_estimated or is_estimated,
            self._first_token_ms,
            self.request_id,
        )
