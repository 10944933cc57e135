"""Reasoning exactly as it was sent, for providers that check it when it comes back."""

from collections.abc import Hashable

from streaming import limits
from streaming.providers.fields import Json
from streaming.reasons import Reason, StreamError

_GROWING = {
    *("data", "partial_json", "reasoning_content", "signature"),
    *("summary", "text", "thinking"),
}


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
            self.spend(len(str(value)) + 1)

    def spend(self, chars: int) -> None:
        """A signature is no delta, so no other limit counts it."""
        self._chars += chars
        if self._chars > 2 * limits.ANSWER_CHARS:
            raise StreamError(Reason.LENGTH, "too much reasoning")

    def block(self, key: Hashable) -> Json:
        """Its fragments, put together."""
        block = self._blocks.get(key, {})
        return {n: "".join(v) if n in _GROWING else v for n, v in block.items()}

    def blocks(self) -> dict[Hashable, Json]:
        return {key: self.block(key) for key in self._blocks}
