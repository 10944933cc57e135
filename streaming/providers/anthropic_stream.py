"""Reading a stream of Anthropic's Messages protocol."""

import json
from collections.abc import Iterator

from streaming.deltas import (
    Delta,
    Finish,
    ProviderState,
    Reasoning,
    Text,
    ToolCall,
    Usage,
)
from streaming.providers import errors
from streaming.providers.fields import Json, count, get, parse
from streaming.providers.thoughts import Thoughts
from streaming.reasons import Reason
from streaming.sse import Record

_CUT_SHORT = {
    "max_tokens": Reason.LENGTH,
    "model_context_window_exceeded": Reason.CONTEXT_OVERFLOW,
    "refusal": Reason.CONTENT_FILTER,
    "pause_turn": Reason.UPSTREAM_CLOSED,
    "schema_enforcement_failed": Reason.UPSTREAM_ERROR,
    "server_timeout": Reason.UPSTREAM_ERROR,
}
_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class Messages:
    def __init__(self) -> None:
        self.done = False
        self._stop_reason = ""
        self._counts = dict.fromkeys((*_INPUTS, "output_tokens"), 0)
        self._calls: dict[int, int] = {}  # a block's index to its call's number
        self._without_arguments: set[int] = set()
        self._thoughts = Thoughts()

    def read(self, record: Record) -> Iterator[Delta]:
        if record.event == "error":
            raise errors.reported(record.data)
        if not record.event.startswith(("message", "content_block")):
            return
        event = parse(record.data)
        match event.get("type", record.event):
            case "error":
                raise errors.reported(record.data)
            case "message_start":
                yield from self._count(get(get(event, "message", dict), "usage", dict))
            case "content_block_start":
                yield from self._start_block(event)
            case "content_block_delta":
                yield from self._extend_block(event)
            case "content_block_stop":
                if (index := get(event, "index", int)) in self._without_arguments:
                    yield ToolCall("{}", self._calls[index])
            case "message_delta":
                word = get(get(event, "delta", dict), "stop_reason", str)
                self._stop_reason = word or self._stop_reason
                yield from self._count(get(event, "usage", dict))
            case "message_stop":
                self.done = True
                if self._calls and (blocks := self._thoughts.blocks()):
                    yield ProviderState(json.dumps({"thinking": list(blocks.values())}))
                word = self._stop_reason
                yield Finish(word or None, _CUT_SHORT.get(word))

    def _start_block(self, event: Json) -> Iterator[Delta]:
        block = get(event, "content_block", dict)
        yield from _words(block)
        if block.get("type") in ("thinking", "redacted_thinking"):
            self._thoughts.add(get(event, "index", int), block)
        # A server_tool_use block looks alike, but the provider runs that itself.
        if block.get("type") == "tool_use":
            index = get(event, "index", int)
            number = self._calls[index] = len(self._calls)
            self._without_arguments.add(index)
            yield ToolCall("", number, get(block, "id", str), get(block, "name", str))

    def _extend_block(self, event: Json) -> Iterator[Delta]:
        delta, index = get(event, "delta", dict), get(event, "index", int)
        yield from _words(delta)
        if delta.get("type") in ("thinking_delta", "signature_delta"):
            self._thoughts.add(index, delta | {"type": "thinking"})
        if index in self._calls and (arguments := get(delta, "partial_json", str)):
            self._without_arguments.discard(index)
            yield ToolCall(arguments, self._calls[index])

    def _count(self, usage: Json) -> Iterator[Usage]:
        if usage:
            counts = self._counts
            counts.update({name: count(usage, name) or counts[name] for name in counts})
            yield Usage(sum(counts[name] for name in _INPUTS), counts["output_tokens"])


def _words(block: Json) -> Iterator[Delta]:
    match block.get("type"):
        case "text" | "text_delta" if text := get(block, "text", str):
            yield Text(text)
        case "thinking" | "thinking_delta" if text := get(block, "thinking", str):
            yield Reasoning(text)
