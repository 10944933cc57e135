"""The seam between a chat and a model."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Protocol

from streaming.deltas import Delta


@dataclass(frozen=True)
class Turn:
    role: str
    text: str


@dataclass(frozen=True)
class Prompt:
    model: str
    turns: Sequence[Turn]

    def messages(self) -> list[dict[str, str]]:
        """Providers reject blank turns, and some demand that the roles alternate."""
        spoken = (turn for turn in self.turns if turn.text.strip())
        return [
            {"role": role, "content": "\n\n".join(turn.text for turn in run)}
            for role, run in groupby(spoken, key=lambda turn: turn.role)
        ]


class Provider(Protocol):
    """Every method reports failure as a StreamError."""

    async def models(self) -> list[str]:
        """The names of the models on offer."""

    async def prepare(self) -> None:
        """Wait until a question can be asked. The first-token deadline starts after."""

    def stream(self, prompt: Prompt) -> AsyncGenerator[Delta, None]:
        """Ask once. An answer that ends with no Finish was cut short."""
