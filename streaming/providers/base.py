"""The seam between a chat and a model."""

from collections.abc import AsyncGenerator, Collection
from typing import Protocol

from streaming.events import Delta
from streaming.model_facts import ModelFacts
from streaming.prompt import Prompt


class Provider(Protocol):
    """Every method reports failure as a StreamError."""

    async def models(self) -> list[ModelFacts]:
        """What its server lists."""

    def unsupported(self, prompt: Prompt) -> Collection[str]:
        """What its protocol cannot carry, by its name in Chat Completions."""

    async def prepare(self) -> None:
        """Wait until a question can be asked. The first-token deadline starts after."""

    def stream(self, prompt: Prompt) -> AsyncGenerator[Delta, None]:
        """Ask once. An answer that ends with no Finish was cut short."""
