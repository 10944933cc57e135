"""Reading a stream of Anthropic's Messages protocol."""

import json
from collections.abc import Iterator

from streaming.deltas import ProviderState, Reasoning, Text, ToolCall
from streaming.events import Delta, Usage
from streaming.providers import errors
from streaming.providers.fields import Json, count, get, parse
from streaming.providers.finishes import finish
from streaming.providers.thoughts import Thoughts
from streaming.sse import Record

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
                if self._calls and (blocks := self._blocks_to_return()):
                    yield ProviderState(json.dumps({"blocks": blocks}))
                yield finish(self._stop_reason)

    def _blocks_to_return(self) -> list[Json]:
        """Its reply in order, if it holds thinking. Blank and unsigned are refused."""
        blocks = [
            block
            for block in self._thoughts.blocks().values()
            if block.get("signature")
            or block.get("text", "").strip()
            or block["type"] in ("redacted_thinking", "tool_use")
        ]
        return blocks if any("thinking" in block["type"] for block in blocks) else []

    def _start_block(self, event: Json) -> Iterator[Delta]:
        block = get(event, "content_block", dict)
        yield from _words(block)
        index = get(event, "index", int)
        if block.get("type") in ("thinking", "redacted_thinking"):
            self._thoughts.add(index, block)
        if block.get("type") == "text":
            self._thoughts.add(index, {"type": "text", "text": get(block, "text", str)})
        # A server_tool_use block looks alike, but the provider runs that itself.
        if block.get("type") == "tool_use":
            self._thoughts.add(index, {"type": "tool_use"})  # only its place
            number = self._calls[index] = len(self._calls)
            self._without_arguments.add(index)
            yield ToolCall("", number, get(block, "id", str), get(block, "name", str))

    def _extend_block(self, event: Json) -> Iterator[Delta]:
        delta, index = get(event, "delta", dict), get(event, "index", int)
        yield from _words(delta)
        if delta.get("type") in ("thinking_delta", "signature_delta"):
            self._thoughts.add(index, delta | {"type": "thinking"})
        if delta.get("type") == "text_delta":
            self._thoughts.add(index, delta | {"type": "text"})
        if index in self._calls and (arguments := get(delta, "partial_json", str)):
            self._without_arguments.discard(index)
            yield ToolCall(arguments, self._calls[index])

    def _count(self, usage: Json) -> Iterator[Usage]:
        if usage:
            counts = self._counts
            counts.update({name: count(usage, name) or counts[name] for name in counts})
            yield Usage(
                sum(counts[name] for name in _INPUTS),
                counts["output_tokens"],
                cached_tokens=counts["cache_read_input_tokens"],
                cache_write_tokens=counts["cache_creation_input_tokens"],
            )


def _words(block: Json) -> Iterator[Delta]:
    match block.get("type"):
        case "text" | "text_delta" if text := get(block, "text", str):
            yield Text(text)
        case "thinking" | "thinking_delta" if text := get(block, "thinking", str):
            yield Reasoning(text)
