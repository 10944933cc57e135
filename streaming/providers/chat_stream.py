"""Reading a Chat Completions stream, in all the dialects that servers speak."""

import json
from collections.abc import Iterator

from streaming.deltas import ProviderState, Reasoning, Text, ToolCall
from streaming.events import Citation, Delta, Drawing, Finish
from streaming.providers import citations, errors
from streaming.providers.fields import Json, get, objects, parse
from streaming.providers.finishes import finish
from streaming.providers.openai_usage import usage_in
from streaming.providers.thoughts import Thoughts
from streaming.sse import Record

_RESULTS = ("search_results", "citations")  # the first has titles
_BESIDE_CHOICES = ("usage", "error", "x_groq", *_RESULTS)


class ChatCompletions:
    def __init__(self) -> None:
        self.done = False
        self._finished = False
        self._calls = _Calls()
        self._thoughts = Thoughts()
        self._text_chars = 0
        self._results: list[object] = []

    def read(self, record: Record) -> Iterator[Delta]:
        if record.event == "error":
            raise errors.reported(record.data)
        if record.data.strip() == "[DONE]":
            self.done = True
            if not self._finished:
                yield from self._finish(Finish(None))
        elif record.data and (record.event == "message" or "{" in record.data):
            chunk = parse(record.data)
            if text := _only_text(chunk):
                self._text_chars += len(text)
                yield Text(text)
                return
            for delta in self._read_chunk(chunk):
                if isinstance(delta, Text):
                    self._text_chars += len(delta.text)
                yield delta

    def _read_chunk(self, chunk: Json) -> Iterator[Delta]:
        groq = get(chunk, "x_groq", dict)
        yield from self._read_results(chunk)
        for choice in objects(chunk, "choices")[:1]:
            yield from self._read_delta(get(choice, "delta", dict))
            if word := get(choice, "finish_reason", str):
                yield from self._finish(finish(word))
        if usage := get(chunk, "usage", dict) or get(groq, "usage", dict):
            yield usage_in(usage, "prompt_tokens", "completion_tokens")
        if error := chunk.get("error") or groq.get("error"):
            raise errors.reported(json.dumps(error, ensure_ascii=False))

    def _read_results(self, chunk: Json) -> Iterator[Citation]:
        """Some servers repeat them all in every chunk."""
        results = [chunk.get(name) for name in _RESULTS]
        if any(results) and results != self._results:
            self._results = [*results]
            for listed in results:
                yield from citations.numbered(listed)

    def _finish(self, ending: Finish) -> Iterator[Delta]:
        # DeepSeek and OpenRouter want the reasoning behind a call back.
        blocks = self._thoughts.blocks()
        message = blocks.pop("content", {})
        if blocks:
            message["reasoning_details"] = list(blocks.values())
        state = {"message": message, "calls": self._calls.extras}
        if self._calls.ids and any(state.values()) and not self._finished:
            yield ProviderState(json.dumps(state))
        self._finished = True
        yield ending

    def _read_delta(self, delta: Json) -> Iterator[Delta]:
        if content := get(delta, "reasoning_content", str):
            self._thoughts.add("content", {"reasoning_content": content})
        for detail in objects(delta, "reasoning_details"):
            key = get(detail, "type", str), get(detail, "index", int)
            self._thoughts.add(key, detail)
        if thought := _reasoning(delta):
            yield Reasoning(thought)
        if isinstance(delta.get("content"), list):
            yield from _read_blocks(objects(delta, "content"))
        elif text := get(delta, "content", str) + get(delta, "refusal", str):
            yield Text(text)
        annotations = objects(delta, "annotations")
        yield from citations.in_annotations(annotations, self._text_chars)
        yield from map(_picture, objects(delta, "images"))
        for fragment in objects(delta, "tool_calls"):
            yield self._calls.read(fragment)


def _only_text(chunk: Json) -> str:
    """A short cut for what nearly every chunk is: some text, and nothing else."""
    try:
        (choice,) = chunk["choices"]
        delta = choice["delta"]
        text = delta["content"]
    except (KeyError, TypeError, ValueError):
        return ""
    if choice.get("finish_reason") is not None or not isinstance(text, str):
        return ""
    for name in _BESIDE_CHOICES:
        if chunk.get(name) is not None:
            return ""
    for name, value in delta.items():
        if value is not None and name not in ("content", "role"):
            return ""
    return text


def _picture(image: Json) -> Drawing | Citation:
    """One that is only an address is listed, and never fetched."""
    url = get(get(image, "image_url", dict), "url", str)
    return Citation(url) if url.startswith("http") else Drawing(url.partition(",")[2])


def _reasoning(delta: Json) -> str:
    """Some gateways say the same in several fields, so only the first counts."""
    return (
        get(delta, "reasoning_content", str)
        or get(delta, "reasoning", str)
        or _joined(objects(delta, "reasoning_details"))
    )


def _read_blocks(blocks: list[Json]) -> Iterator[Delta]:
    """Mistral's form of content."""
    for block in blocks:
        if thought := _joined(objects(block, "thinking")):
            yield Reasoning(thought)
        if text := get(block, "text", str):
            yield Text(text)


def _joined(blocks: list[Json]) -> str:
    return "".join(get(block, "text", str) for block in blocks)


class _Calls:
    """Numbers tool calls from 0, whatever a server does with indexes and ids."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.extras: dict[str, Json] = {}  # by id: Gemini signs its calls
        self._by_index: dict[int, int] = {}

    def read(self, fragment: Json) -> ToolCall:
        call = self._read(fragment)
        if extra := get(fragment, "extra_content", dict):
            self.extras[self.ids[call.index]] = {"extra_content": extra}
        return call

    def _read(self, fragment: Json) -> ToolCall:
        function = get(fragment, "function", dict)
        if isinstance(function.get("arguments"), dict):
            arguments = json.dumps(function["arguments"], ensure_ascii=False)
        else:
            arguments = get(function, "arguments", str)
        name = get(function, "name", str)
        id_ = get(fragment, "id", str)
        id_ = "" if id_ == "null" else id_

        index = get(fragment, "index", int)
        number = self._by_index.get(index)
        if number is not None:
            unindexed_call = name and not id_ and "index" not in fragment
            if id_ in ("", self.ids[number]) and not unindexed_call:
                return ToolCall(arguments, number)
        number = self._by_index[index] = len(self.ids)
        self.ids.append(id_ or f"call_{number}")
        return ToolCall(arguments, number, self.ids[number], name)
