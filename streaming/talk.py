"""The turns of a chat as a model gets them, and the ways to make them shorter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from streaming import limits
from streaming.tools.base import Result

NO_IMAGE = "(An image here cannot be shown to you.)"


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
    file_ids: Sequence[str] = ()  # of the documents that came with it
    image_places: Sequence[int] = ()  # in the text. With none, the images come first

    def pieces(self) -> Iterator[str | Path]:
        """Its text and images, in order."""
        start, places = 0, self.image_places or [0] * len(self.images)
        for image, place in zip(self.images, places, strict=True):
            if words := self.text[start:place]:
                yield words
            yield image
            start = place
        if words := self.text[start:]:
            yield words

    @property
    def whole_text(self) -> str:
        calls = (f"{id_} {n} {a} {r.text}" for id_, n, a, r in self.exchanges)
        return "".join([self.text, *calls])

    @property
    def tokens(self) -> int:
        """A guess that errs high, for Chinese as well: every tokenizer differs."""
        words = _tokens(self.whole_text)
        return words + len(self.images) * limits.IMAGE_TOKENS + limits.TURN_TOKENS


def tokens_of(turns: Sequence[Turn]) -> int:
    return sum(turn.tokens for turn in turns)


def results_in(turns: Sequence[Turn]) -> Iterator[Result]:
    return (exchange.result for turn in turns for exchange in turn.exchanges)


def result_tokens(turns: Sequence[Turn]) -> int:
    return sum(_tokens(result.text) for result in results_in(turns))


def last_talk(history: Sequence[Turn]) -> Sequence[Turn]:
    """The latest question, and all that answered it."""
    asked_at = [at for at, turn in enumerate(history) if turn.role == "user"]
    return history[asked_at[-1] :] if asked_at else []


def latest_within(history: Sequence[Turn], tokens: int) -> Sequence[Turn]:
    start = len(history)
    for index, turn in reversed(list(enumerate(history))):
        if turn.tokens > tokens:
            is_last_question = start == len(history) and turn.role == "user"
            if is_last_question and tokens >= limits.SHORTENED_TOKENS:
                # One huge paste must not take the latest answer with it.
                return [_shortened(turn, tokens), *history[index + 1 :]]
            return history[start:]
        tokens -= turn.tokens
        if turn.role == "user":  # a chat must not open with an answer
            start = index
    return history


def with_results_within(turns: Sequence[Turn], tokens: int) -> Sequence[Turn]:
    """The newest round is cut last, and the results of one round alike."""
    if result_tokens(turns) <= tokens:
        return turns
    latest_first = []
    tokens -= limits.LEAST_RESULT_TOKENS * len(list(results_in(turns)))
    for turn in reversed(turns):
        exchanges = list(turn.exchanges)
        by_size = sorted(enumerate(exchanges), key=lambda it: len(it[1].result.text))
        for done, (at, exchange) in enumerate(by_size):
            share = max(0, tokens) // (len(exchanges) - done)
            result = _result_within(exchange.result, limits.LEAST_RESULT_TOKENS + share)
            exchanges[at] = exchange._replace(result=result)
            tokens -= max(0, _tokens(result.text) - limits.LEAST_RESULT_TOKENS)
        latest_first.append(replace(turn, exchanges=exchanges) if exchanges else turn)
    return latest_first[::-1]


def joined(first: Turn, second: Turn) -> Turn:
    text = "\n\n".join(filter(str.strip, [first.text, second.text]))
    return replace(second, text=text, images=[*first.images, *second.images])


def _tokens(text: str) -> int:
    return len(text.encode()) // limits.BYTES_PER_TOKEN


def _result_within(result: Result, tokens: int) -> Result:
    if _tokens(result.text) <= tokens:
        return result
    start = result.text.encode()[: (tokens - 20) * limits.BYTES_PER_TOKEN]
    return result.cut_to(len(start.decode(errors="ignore")))


def _shortened(turn: Turn, tokens: int) -> Turn:
    """Its start and its end, where the question usually is."""
    text, half = turn.text.encode(), (tokens - 20) * limits.BYTES_PER_TOKEN // 2
    if len(text) > 2 * half:
        text = text[:half] + b"\n[... left out ...]\n" + text[-half:]
    return replace(turn, text=text.decode(errors="ignore") or NO_IMAGE, images=())
