"""A request in either protocol, once it has been parsed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from streaming.tools.base import Tool

Json = dict[str, Any]


class Image(NamedTuple):
    place: int  # in its entry's text
    source: str  # a data URL at first, and an attachment's id once it is kept


class Call(NamedTuple):
    id: str
    name: str
    arguments: str


class Entry(NamedTuple):
    """One message. The names of its fields are stored, so they stay."""

    role: str  # system, user, assistant or tool
    text: str = ""
    images: Sequence[Image] = ()
    calls: Sequence[Call] = ()
    call_id: str = ""  # of the call that a tool's entry answers
    extras: Mapping[str, Any] = {}  # which only Chat Completions can pass on

    @classmethod
    def from_stored(cls, stored: Json) -> "Entry":
        return cls(
            stored["role"],
            stored["text"],
            [Image(*image) for image in stored["images"]],
            [Call(*call) for call in stored["calls"]],
            stored["call_id"],
            stored["extras"],
        )


@dataclass(frozen=True, kw_only=True)
class Asked:
    model: str
    entries: Sequence[Entry]
    instructions: str = ""
    previous_id: str = ""
    tools: Sequence[Tool] = ()
    schema: Json | None = None
    schema_options: Json = field(default_factory=dict)
    output_tokens: int | None = None
    parameters: Json = field(default_factory=dict)  # as Chat Completions has them
    own_names: Mapping[str, str] = field(default_factory=dict)  # where those differ
    is_streamed: bool = False
    wants_usage: bool = False  # in a stream of Chat Completions
    is_background: bool = False
    echo: Json = field(default_factory=dict)
