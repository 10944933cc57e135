"""What a model says, in the same words for every provider.

A part of an answer is the sum of its deltas, so the same types serve as both.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str


@dataclass(frozen=True)
class Reasoning:
    kind: ClassVar[str] = "reasoning"
    text: str
    ms: int = field(default=0, compare=False)  # how long it took


@dataclass(frozen=True)
class Data:
    """The text of an answer that was asked for as JSON."""

    kind: ClassVar[str] = "data"
    text: str


@dataclass(frozen=True)
class ToolCall:
    """`text` is the arguments' JSON. A call's first fragment has its id and name."""

    kind: ClassVar[str] = "tool-call"
    text: str
    index: int
    id: str = ""
    name: str = ""


@dataclass(frozen=True)
class Search:
    """What the provider itself is searching the web for, a line for each query."""

    kind: ClassVar[str] = "search"
    text: str

    @classmethod
    def of(cls, *queries: str) -> "Search":
        lines = [" ".join(query.split()) for query in queries if query.strip()]
        return cls("".join(f"{line}\n" for line in lines or ["…"]))


@dataclass(frozen=True)
class Source:
    """A page that the answer draws on. It annotates the text, and never splits it.

    `at` is the place of its mark, in characters of the answer's whole text. One with
    no place is what the text means by its number in square brackets.
    """

    kind: ClassVar[str] = "source"
    number: int
    url: str
    title: str = ""
    at: int | None = None
    text: str = ""


@dataclass(frozen=True)
class Picture:
    """One that the model made. It is kept as a file of the answer's."""

    kind: ClassVar[str] = "picture"
    file_id: str
    text: str = ""


@dataclass(frozen=True)
class Trimmed:
    """Ours, not the model's: this answer was given without the chat's oldest turns."""

    kind: ClassVar[str] = "trimmed"
    text: str = ""


@dataclass(frozen=True)
class LeftOut:
    """Ours: what else the answer was given without. Each is the value of a Remedy."""

    kind: ClassVar[str] = "left-out"
    omissions: tuple[str, ...]
    text: str = ""


@dataclass(frozen=True)
class Given:
    """Ours: what the answer was given of each file. `Portion` names the fields."""

    kind: ClassVar[str] = "given"
    files: tuple[dict[str, Any], ...]
    text: str = ""


@dataclass(frozen=True)
class Problem:
    """Ours too: where the answer's JSON fails its schema."""

    kind: ClassVar[str] = "problem"
    problem: str
    text: str = ""


@dataclass(frozen=True)
class ProviderState:
    """JSON that a provider wants back with this turn, such as its signatures."""

    kind: ClassVar[str] = "echo"
    text: str


@dataclass(frozen=True)
class WasReasoning:
    """Ours: the text just before this, all `chars` of it, turned out to be reasoning.

    It is a chunk and never a part, since `fold` uses it up.
    """

    kind: ClassVar[str] = "was-reasoning"
    chars: int = 0
    text: str = ""


@dataclass(frozen=True)
class Unknown:
    """What a later release has stored. It is kept, and shown as a placeholder."""

    kind: ClassVar[str] = "unknown"
    stored: dict[str, Any]
    text: str = ""


Content = (
    Text
    | Reasoning
    | Data
    | ToolCall
    | Search
    | Source
    | Picture
    | Trimmed
    | LeftOut
    | Given
    | Problem
    | ProviderState
    | WasReasoning
    | Unknown
)


def fold(deltas: Iterable[Content]) -> list[Content]:
    """Sum deltas into parts. Folding some first, then all, gives the same parts.

    Sources come last.
    """
    runs: list[list[Content]] = []
    sources: list[Content] = []
    calls: dict[int, list[Content]] = {}
    for delta in deltas:
        if isinstance(delta, ToolCall):
            # Parallel calls interleave, so they join by index and not by adjacency.
            if delta.index not in calls:
                runs.append(calls.setdefault(delta.index, []))
            calls[delta.index].append(delta)
        elif isinstance(delta, WasReasoning):
            _take_back_text(runs, delta.chars)
        elif isinstance(delta, Source):
            sources.append(delta)
        else:
            _append(runs, delta)
    return [_sum(run) for run in runs] + sources


def continues(part: Content, delta: Content) -> bool:
    """Whether a delta that comes right after this part belongs to it."""
    return part.kind == delta.kind and (
        not isinstance(delta, Picture | LeftOut | Unknown)
    )


def _append(runs: list[list[Content]], delta: Content) -> None:
    if runs and continues(runs[-1][0], delta):
        runs[-1].append(delta)
    else:
        runs.append([delta])


def _take_back_text(runs: list[list[Content]], chars: int) -> None:
    """The marker stays only for the text that an earlier batch holds."""
    has_text = runs and isinstance(runs[-1][0], Text | Data)
    text = text_of(runs.pop()) if has_text else ""
    if chars > len(text):
        runs.append([WasReasoning(chars - len(text))])
    if text:
        _append(runs, Reasoning(text))


def _sum(run: list[Content]) -> Content:
    text = "".join(delta.text for delta in run)
    if isinstance(run[0], Reasoning):
        return Reasoning(text, sum(d.ms for d in run if isinstance(d, Reasoning)))
    return replace(run[0], text=text)


def text_of(parts: Iterable[Content]) -> str:
    """The answer itself, without its reasoning or tool calls."""
    return "".join(part.text for part in parts if isinstance(part, Text | Data))


def sources_of(parts: Iterable[Content]) -> list[Source]:
    return [part for part in parts if isinstance(part, Source)]


def split(content: Content, size: int) -> list[Content]:
    """Cut content into pieces of at most `size` characters, which fold back to it."""
    if len(content.text) <= size:
        return [content]
    first, *rest = (
        content.text[at : at + size] for at in range(0, len(content.text), size)
    )
    later = Reasoning("") if isinstance(content, Reasoning) else content  # timed once
    return [replace(content, text=first), *(replace(later, text=t) for t in rest)]
