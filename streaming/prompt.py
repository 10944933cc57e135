"""What a model is asked, and how that is cut down to fit its context."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from streaming import limits
from streaming.model_facts import ModelFacts
from streaming.remedies import Remedy
from streaming.tools.base import Result, Tool

_NO_IMAGE = "(An image here cannot be shown to you.)"
_AFTER_CALLS = "Now answer, with those results. You cannot make more calls."


class Exchange(NamedTuple):
    """A call that the model made, and what came of it."""

    id: str
    name: str
    arguments: dict[str, Any]
    result: Result


@dataclass(frozen=True)
class Turn:
    role: str
    text: str
    images: Sequence[Path] = ()  # JPEG files
    exchanges: Sequence[Exchange] = ()
    provider_state: dict[str, Any] = field(default_factory=dict)  # to be sent back

    @property
    def whole_text(self) -> str:
        return "".join([self.text, *map(str, self.exchanges)])

    @property
    def tokens(self) -> int:
        """A guess that errs high, for Chinese as well: every tokenizer differs."""
        words = len(self.whole_text.encode()) // limits.BYTES_PER_TOKEN
        return words + len(self.images) * limits.IMAGE_TOKENS + limits.TURN_TOKENS


@dataclass(frozen=True)
class Prompt:
    model: str
    question: Sequence[Turn]  # always sent
    history: Sequence[Turn] = ()  # sent as far back as there is room
    instructions: str = ""
    tools: Sequence[Tool] = ()
    schema: dict[str, Any] | None = None  # of the answer, which is then JSON
    sends_schema: bool = True  # in the request's own field, which some servers refuse
    output_tokens: int | None = None
    output_parameter: str = "max_tokens"  # its name in the OpenAI protocol
    parameters: Mapping[str, Any] = field(default_factory=dict)  # such as temperature
    facts: ModelFacts = field(default_factory=ModelFacts)
    trimmed: bool = False
    remedies: frozenset[Remedy] = frozenset()  # that have been applied

    @property
    def preamble(self) -> str:
        """What the model reads besides the turns."""
        tools = (tool.description + json.dumps(tool.parameters) for tool in self.tools)
        return "".join([self.instructions, *tools])

    @property
    def tokens(self) -> int:
        return self._fixed_tokens + sum(turn.tokens for turn in self.history)

    @property
    def _fixed_tokens(self) -> int:
        return sum(t.tokens for t in (Turn("system", self.preamble), *self.question))

    @property
    def rounds(self) -> int:
        """How many rounds of calls have been made for this question."""
        return sum(bool(turn.exchanges) for turn in self.question)

    def turns(self) -> list[Turn]:
        """Providers reject blank turns, and some demand that the roles alternate."""
        turns: list[Turn] = []
        given = [*self.history, *self.question]
        if not self.tools:  # then some providers refuse calls, even in the past
            if given and given[-1].exchanges:
                given.append(Turn("user", _AFTER_CALLS))
            given = [_calls_in_words(t) if t.exchanges else t for t in given]
        for turn in given:
            if not (turn.text.strip() or turn.images or turn.exchanges):
                continue
            if turns and turns[-1].exchanges and turn.role == "user":
                turns.append(Turn("assistant", "(No answer.)"))
            if turns and turns[-1].role == turn.role and not turns[-1].exchanges:
                turn = _joined(turns.pop(), turn)
            turns.append(turn if turn.text.strip() else replace(turn, text=""))
        return turns

    def fitted(self, context_tokens: int) -> "Prompt":
        """Without the oldest turns, if they would leave the answer no room."""
        usual = min(context_tokens // 4, limits.OUTPUT_TOKENS)
        return self.within(context_tokens - (self.output_tokens or usual))

    def within(self, tokens: int) -> "Prompt":
        return self._keeping(tokens - self._fixed_tokens)

    def halved(self) -> "Prompt":
        return self._keeping(sum(turn.tokens for turn in self.history) // 2)

    def without_old_images(self) -> "Prompt":
        history = [
            _joined(Turn("user", _NO_IMAGE), replace(t, images=())) if t.images else t
            for t in self.history
        ]
        return replace(self, history=history)

    def without_old_thoughts(self) -> "Prompt":
        """Signed reasoning is tied to all that came before it, which may change."""
        return replace(self, history=[*map(_without_thoughts, self.history)])

    def without_thoughts(self) -> "Prompt":
        question = [*map(_without_thoughts, self.question)]
        return replace(self.without_old_thoughts(), question=question)

    def _keeping(self, tokens: int) -> "Prompt":
        start = len(self.history)
        for index, turn in reversed(list(enumerate(self.history))):
            if turn.tokens > tokens:
                kept = self.history[start:]
                if (
                    not kept
                    and turn.role == "user"
                    and tokens >= limits.SHORTENED_TOKENS
                ):
                    # One huge file must not take the latest answer with it.
                    kept = [_shortened(turn, tokens), *self.history[index + 1 :]]
                return replace(self, history=kept, trimmed=True)
            tokens -= turn.tokens
            if turn.role == "user":  # a chat must not open with an answer
                start = index
        return self


def _calls_in_words(turn: Turn) -> Turn:
    told = (
        f"(I called {name} with {json.dumps(arguments)}. Result: {result.text})"
        for _, name, arguments, result in turn.exchanges
    )
    return Turn(turn.role, "\n\n".join(filter(None, [turn.text, *told])), turn.images)


def _without_thoughts(turn: Turn) -> Turn:
    kept = {n: value for n, value in turn.provider_state.items() if n == "phase"}
    return replace(turn, provider_state=kept)


def _shortened(turn: Turn, tokens: int) -> Turn:
    """Its start and its end, where the question usually is."""
    text, half = turn.text.encode(), (tokens - 20) * limits.BYTES_PER_TOKEN // 2
    if len(text) > 2 * half:
        text = text[:half] + b"\n[... left out ...]\n" + text[-half:]
    return Turn(turn.role, text.decode(errors="ignore") or _NO_IMAGE)


def _joined(first: Turn, second: Turn) -> Turn:
    text = "\n\n".join(filter(str.strip, [first.text, second.text]))
    return replace(second, text=text, images=[*first.images, *second.images])
