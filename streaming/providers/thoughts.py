"""Reasoning exactly as it was sent, for providers that check it when it comes back."""

from collections.abc import Hashable

from streaming import limits
from streaming.providers.fields import Json
from streaming.reasons import Reason, StreamError

_GROWING = {"data", "reasoning_content", "signature", "summary", "text", "thinking"}


class Thoughts:
    def __init__(self) -> None:
        self._blocks: dict[Hashable, Json] = {}
        self._chars = 0

    def add(self, key: Hashable, fragment: Json) -> None:
        block = self._blocks.setdefault(key, {})
        for name, value in fragment.items():
            if name not in _GROWING and name not in block:
                block[name] = value
            elif name in _GROWING and isinstance(value, str):
                block.setdefault(name, []).append(value)
            else:
                continue
            self._chars += len(str(value)) + 1
        # A signature is no delta, so no other limit counts it.
        if self._chars > 2 * limits.ANSWER_CHARS:
            raise StreamError(Reason.LENGTH, "too much reasoning")

    def blocks(self) -> dict[Hashable, Json]:
        """The fragments of each key, put together."""
        return {
            key: {n: "".join(v) if n in _GROWING else v for n, v in block.items()}
            for key, block in self._blocks.items()
        }
