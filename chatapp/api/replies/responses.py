"""An answer as Responses gives it.

The events are a function of the log alone, so every replay has the same numbers. An
answer's parts give the same items as its chunks do.
"""

from collections.abc import Iterable, Iterator

from chatapp.api.asked import Json
from chatapp.api.endings import Standing
from chatapp.api.errors import ApiError
from chatapp.api.models import ApiRequest
from chatapp.api.replies.base import citations, to_json
from chatapp.api.replies.items import Drawing, Event, FunctionCall, Item, Thought, Words
from chatapp.chat.models import Status
from streaming.deltas import (
    Content,
    Data,
    Picture,
    Reasoning,
    Text,
    ToolCall,
    sources_of,
)
from streaming.events import Usage
from streaming.reasons import Reason

_KINDS: dict[type[Content], type[Item]] = {
    Text: Words,
    Data: Words,
    Reasoning: Thought,
    Picture: Drawing,
}


class ResponsesReply:
    def __init__(self, request: ApiRequest, starting_after: int = -1) -> None:
        self._request = request
        self._starting_after = starting_after
        self._number = -1  # of the latest event
        self._items: list[Item] = []
        self._calls: dict[int, Item] = {}  # they interleave, so they stay open
        self._open: Item | None = None  # of any other kind

    def opening(self) -> Iterator[str]:
        fields = {"response": self.begun()}
        return self._records([("created", fields), ("in_progress", fields)])

    def add(self, chunk: Content) -> Iterator[str]:
        return self._records(self._events_of(chunk))

    def closing(self, standing: Standing) -> Iterator[str]:
        events = list(self._last_events(standing))
        response = self._ended(standing)
        if standing.error:
            # No item is done, or a client might run half a call. Only an error raises.
            self._number += 1
            if self._number > self._starting_after:
                yield self._error(standing.error, self._number)
            events = []
        type_ = (
            "incomplete" if response["status"] == "cancelled" else response["status"]
        )
        yield from self._records([*events, (type_, {"response": response})])

    def breaking_off(self, error: ApiError) -> str:
        """It takes no number of its own, so that resuming after it misses nothing."""
        return self._error(error, max(self._number, self._starting_after))

    def whole(self, standing: Standing) -> Json:
        for part in standing.content:
            list(self._events_of(part))
        if standing.status == Status.STREAMING:
            return self.begun() | {"output": self._output()}
        list(self._last_events(standing))
        return self._ended(standing)

    def begun(self) -> Json:
        request = self._request
        return {
            "id": request.public_id,
            "object": "response",
            "created_at": int(request.created_at.timestamp()),
            "status": "in_progress",
            "output": [],
            **dict.fromkeys(["error", "incomplete_details", "usage"]),
            **request.echo,
        }

    def _events_of(self, chunk: Content) -> Iterator[Event]:
        if isinstance(chunk, ToolCall):
            if chunk.index not in self._calls:
                yield from self._begin(FunctionCall, chunk)
                self._calls[chunk.index] = self._items[-1]
            yield from self._calls[chunk.index].extend(chunk.text)
        elif chunk.text and (kind := _KINDS.get(type(chunk))):
            if kind is Drawing or not isinstance(self._open, kind):
                yield from self._begin(kind, chunk)
                self._open = self._items[-1]
            assert self._open
            yield from self._open.extend(chunk.text)

    def _begin(self, kind: type[Item], first: Content) -> Iterator[Event]:
        if self._open:
            yield from self._open.end("completed")
        self._open = None
        self._items.append(kind(self._request.id.hex, len(self._items), first))
        yield from self._items[-1].begin()

    def _last_events(self, standing: Standing) -> Iterator[Event]:
        if words := [item for item in self._items if isinstance(item, Words)]:
            cited = citations(sources_of(standing.content))
            words[-1].annotations = tuple(
                {"type": "url_citation", **it} for it in cited
            )
        for item in self._items:
            if item.status == "in_progress":
                yield from item.end("incomplete" if standing.reason else "completed")

    def _ended(self, standing: Standing) -> Json:
        ending: Json = {"status": "completed"}
        if standing.status == Status.STOPPED:
            ending = {"status": "cancelled"}
        elif error := standing.error:
            said = {"code": error.code, "message": error.message}
            ending = {"status": "failed", "error": said}
        elif reason := standing.reason:
            why = "max_output_tokens" if reason == Reason.LENGTH else reason
            ending = {"status": "incomplete", "incomplete_details": {"reason": why}}
        usage = _usage(standing.usage)
        return self.begun() | ending | {"output": self._output(), "usage": usage}

    def _output(self) -> list[Json]:
        return [item.as_json() for item in self._items]

    def _records(self, events: Iterable[Event]) -> Iterator[str]:
        for type_, fields in events:
            self._number += 1
            if self._number > self._starting_after:
                yield _record(f"response.{type_}", self._number, fields)

    def _error(self, error: ApiError, number: int) -> str:
        """Flat, as OpenAI documents it, and nested, which is what its SDK raises."""
        nested = error.as_json()
        flat = {name: nested[name] for name in ("code", "message", "param")}
        return _record("error", number, {**flat, "error": nested})


def _record(type_: str, number: int, fields: Json) -> str:
    event = {"type": type_, "sequence_number": number, **fields}
    return f"event: {type_}\ndata: {to_json(event)}\n\n"


def _usage(usage: Usage) -> Json:
    return {
        "input_tokens": usage.input_tokens,
        "input_tokens_details": {
            "cached_tokens": usage.cached_tokens,
            "cache_write_tokens": usage.cache_write_tokens,
        },
        "output_tokens": usage.output_tokens,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
        "total_tokens": usage.input_tokens + usage.output_tokens,
    }
