"""The items of a response's output, and the events that build each."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from chatapp.api.asked import Json
from chatapp.api.replies.base import NO_ARGUMENTS
from streaming.deltas import Content, ToolCall

Event = tuple[str, Json]  # its type, less "response.", and its fields


class Item(ABC):
    prefix: ClassVar[str]  # of its id

    def __init__(self, response_id: str, index: int, first: Content) -> None:
        self.status = "in_progress"
        self._id = f"{self.prefix}_{response_id}_{index}"
        self._index = index
        self._first = first
        self._pieces: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def as_json(self) -> Json:
        return {"id": self._id, "status": self.status, **self._fields()}

    def begin(self) -> Iterator[Event]:
        yield "output_item.added", {"output_index": self._index, "item": self.as_json()}
        yield from self._beginning()

    def extend(self, text: str) -> Iterator[Event]:
        if text:
            self._pieces.append(text)
            yield from self._delta(text)

    def end(self, status: str) -> Iterator[Event]:
        self.status = status
        yield from self._ending()
        yield "output_item.done", {"output_index": self._index, "item": self.as_json()}

    def _event(self, type_: str, **fields: object) -> Event:
        return type_, {"item_id": self._id, "output_index": self._index, **fields}

    @abstractmethod
    def _fields(self) -> Json: ...

    def _beginning(self) -> Iterator[Event]:
        yield from ()

    def _delta(self, text: str) -> Iterator[Event]:
        yield from ()

    def _ending(self) -> Iterator[Event]:
        yield from ()


class Words(Item):
    prefix = "msg"
    annotations: tuple[Json, ...] = ()

    def _fields(self) -> Json:
        content = [self._part()] if self._pieces else []
        return {"type": "message", "role": "assistant", "content": content}

    def _part(self) -> Json:
        said = {"text": self.text, "annotations": self.annotations, "logprobs": []}
        return {"type": "output_text", **said}

    def _beginning(self) -> Iterator[Event]:
        yield self._event("content_part.added", content_index=0, part=self._part())

    def _delta(self, text: str) -> Iterator[Event]:
        yield self._event("output_text.delta", content_index=0, delta=text, logprobs=[])

    def _ending(self) -> Iterator[Event]:
        text = self.text
        yield self._event("output_text.done", content_index=0, text=text, logprobs=[])
        yield self._event("content_part.done", content_index=0, part=self._part())


class Thought(Item):
    prefix = "rs"

    def _fields(self) -> Json:
        return {"type": "reasoning", "summary": [self._part()] if self._pieces else []}

    def _part(self) -> Json:
        return {"type": "summary_text", "text": self.text}

    def _summary_event(self, type_: str, **fields: object) -> Event:
        return self._event(f"reasoning_summary_{type_}", summary_index=0, **fields)

    def _beginning(self) -> Iterator[Event]:
        yield self._summary_event("part.added", part=self._part())

    def _delta(self, text: str) -> Iterator[Event]:
        yield self._summary_event("text.delta", delta=text)

    def _ending(self) -> Iterator[Event]:
        yield self._summary_event("text.done", text=self.text)
        yield self._summary_event("part.done", part=self._part())


class FunctionCall(Item):
    prefix = "fc"

    def _fields(self) -> Json:
        assert isinstance(self._first, ToolCall)
        call = {"call_id": self._first.id, "name": self._first.name}
        return {"type": "function_call", **call, "arguments": self.text}

    def _delta(self, text: str) -> Iterator[Event]:
        yield self._event("function_call_arguments.delta", delta=text)

    def _ending(self) -> Iterator[Event]:
        if self.status == "completed" and not self._pieces:
            yield from self.extend(NO_ARGUMENTS)
        yield self._event("function_call_arguments.done", arguments=self.text)


class Drawing(Item):
    prefix = "ig"

    def _fields(self) -> Json:
        return {"type": "image_generation_call", "result": self.text or None}
