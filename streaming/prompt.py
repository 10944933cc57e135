"""What a model is asked, and how that is cut down to fit its context."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from streaming import limits


@dataclass(frozen=True)
class Turn:
    role: str
    text: str
    images: Sequence[Path] = ()  # JPEG files

    @property
    def tokens(self) -> int:
        """A guess that errs high, for Chinese as well: every tokenizer differs."""
        words = len(self.text.encode()) // limits.BYTES_PER_TOKEN
        return words + len(self.images) * limits.IMAGE_TOKENS + limits.TURN_TOKENS


@dataclass(frozen=True)
class Prompt:
    model: str
    question: Sequence[Turn]  # always sent
    history: Sequence[Turn] = ()  # sent as far back as there is room
    instructions: str = ""
    trimmed: bool = False

    def turns(self) -> list[Turn]:
        """Providers reject blank turns, and some demand that the roles alternate."""
        everything = (*self.history, *self.question)
        spoken = (turn for turn in everything if turn.text.strip() or turn.images)
        return [_joined(list(run)) for _, run in groupby(spoken, lambda t: t.role)]

    def fitted(self, context_tokens: int) -> "Prompt":
        """Without the oldest turns, if they would leave the answer no room."""
        room = context_tokens - min(context_tokens // 4, limits.OUTPUT_TOKENS)
        fixed = (Turn("system", self.instructions), *self.question)
        return self._keeping(room - sum(turn.tokens for turn in fixed))

    def halved(self) -> "Prompt":
        return self._keeping(sum(turn.tokens for turn in self.history) // 2)

    def _keeping(self, tokens: int) -> "Prompt":
        start = len(self.history)
        for index, turn in reversed(list(enumerate(self.history))):
            tokens -= turn.tokens
            if tokens < 0:
                return replace(self, history=self.history[start:], trimmed=True)
            if turn.role == "user":  # a chat must not open with an answer
                start = index
        return self


def _joined(run: list[Turn]) -> Turn:
    text = "\n\n".join(turn.text for turn in run if turn.text.strip())
    return Turn(run[0].role, text, [image for turn in run for image in turn.images])
