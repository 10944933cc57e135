"""Reading a stream of Anthropic's Messages protocol."""

import json
from collections.abc import Iterator, Sequence

from streaming.deltas import LeftOut, ProviderState, Reasoning, Search, Text, ToolCall
from streaming.events import Citation, Delta, Pause, Usage
from streaming.providers import errors
from streaming.providers.fields import Json, count, get, objects, parse
from streaming.providers.finishes import finish
from streaming.providers.thoughts import Thoughts
from streaming.remedies import Remedy
from streaming.sse import Record
from streaming.tools.base import arguments_in

_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_RETURNED_WHOLE = (
    *("thinking", "redacted_thinking"),
    *("server_tool_use", "web_search_tool_result"),  # the provider runs these itself
)


class Messages:
    def __init__(self, paused: Sequence[Json] = ()) -> None:
        """`paused` is the start of the reply, which an earlier request has brought."""
        self.done = False
        self._paused = paused
        self._searches = 0
        self._citations: dict[int, list[Json]] = {}  # by their text block's index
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
                yield from self._stop_block(get(event, "index", int))
            case "message_delta":
                word = get(get(event, "delta", dict), "stop_reason", str)
                self._stop_reason = word or self._stop_reason
                yield from self._count(get(event, "usage", dict))
            case "message_stop":
                yield from self._end()

    def _end(self) -> Iterator[Delta]:
        self.done = True
        if self._stop_reason == "pause_turn" and (blocks := self._reply()):
            yield Pause(blocks)
        elif self._calls:
            blocks = self._reply()
            if any(block["type"] not in ("text", "tool_use") for block in blocks):
                yield ProviderState(json.dumps({"blocks": blocks}))
        yield finish(self._stop_reason)

    def _reply(self) -> list[Json]:
        """In order, to be sent back. Blank text and unsigned thinking are refused."""
        blocks = [*self._paused]
        for index, block in self._thoughts.blocks().items():
            if block["type"] == "server_tool_use":
                block["input"] = _input_of(block)
                block.pop("partial_json", None)
            if index in self._citations:
                block["citations"] = self._citations[index]
            needed = {"text": "text", "thinking": "signature"}.get(block["type"])
            if needed is None or block.get(needed, "").strip():
                blocks.append(block)
        return blocks

    def _start_block(self, event: Json) -> Iterator[Delta]:
        block = get(event, "content_block", dict)
        yield from _words(block)
        index = get(event, "index", int)
        if block.get("type") in _RETURNED_WHOLE:
            self._thoughts.add(index, block)
        if block.get("type") == "web_search_tool_result":
            yield from _search_outcome(block.get("content"))
        if block.get("type") == "text":
            self._thoughts.add(index, {"type": "text", "text": get(block, "text", str)})
            for citation in objects(block, "citations"):
                yield from self._note(index, citation)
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
        if citation := get(delta, "citation", dict):
            yield from self._note(index, citation)
        if arguments := get(delta, "partial_json", str):
            if index in self._calls:
                self._without_arguments.discard(index)
                yield ToolCall(arguments, self._calls[index])
            elif self._thoughts.block(index):
                self._thoughts.add(index, {"partial_json": arguments})

    def _note(self, index: int, citation: Json) -> Iterator[Citation]:
        """It comes before its text. It is listed now, in case the answer is cut."""
        self._thoughts.spend(len(str(citation)))
        self._citations.setdefault(index, []).append(citation)
        yield Citation(get(citation, "url", str), get(citation, "title", str))

    def _stop_block(self, index: int) -> Iterator[Delta]:
        if index in self._without_arguments:
            yield ToolCall("{}", self._calls[index])
        for cited in self._citations.get(index, ()):
            url, title = get(cited, "url", str), get(cited, "title", str)
            yield Citation(url, title, chars_back=0)
        if (block := self._thoughts.block(index)).get("name") == "web_search":
            yield Search.of(str(_input_of(block).get("query", "")))

    def _count(self, usage: Json) -> Iterator[Usage]:
        if usage:
            counts = self._counts
            counts.update({name: count(usage, name) or counts[name] for name in counts})
            of_tools = get(usage, "server_tool_use", dict)
            self._searches = count(of_tools, "web_search_requests") or self._searches
            yield Usage(
                sum(counts[name] for name in _INPUTS),
                counts["output_tokens"],
                cached_tokens=counts["cache_read_input_tokens"],
                cache_write_tokens=counts["cache_creation_input_tokens"],
                searches=self._searches,
            )


def _input_of(block: Json) -> Json:
    return arguments_in(block.get("partial_json", "")) or get(block, "input", dict)


def _search_outcome(results: object) -> Iterator[LeftOut]:
    if isinstance(results, dict):  # an error, in place of the list
        yield LeftOut((Remedy.FAILED_SEARCH.value,))
    elif not results:
        yield LeftOut((Remedy.EMPTY_SEARCH.value,))


def _words(block: Json) -> Iterator[Delta]:
    match block.get("type"):
        case "text" | "text_delta" if text := get(block, "text", str):
            yield Text(text)
        case "thinking" | "thinking_delta" if text := get(block, "thinking", str):
            yield Reasoning(text)
