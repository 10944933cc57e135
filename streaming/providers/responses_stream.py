"""Reading a stream of OpenAI's Responses protocol."""

import json
from collections.abc import Hashable, Iterator
from dataclasses import replace

from streaming.deltas import LeftOut, ProviderState, Reasoning, Search, Text, ToolCall
from streaming.events import Citation, Delta, Drawing, Finish
from streaming.providers import citations, errors
from streaming.providers.fields import Json, get, objects, parse
from streaming.providers.finishes import finish
from streaming.providers.openai_usage import usage_in
from streaming.providers.thoughts import Thoughts
from streaming.reasons import Reason
from streaming.remedies import Remedy
from streaming.sse import Record

_Words = type[Text] | type[Reasoning]


class ResponseEvents:
    """Items can overlap, and some servers send an item's content only as it ends."""

    def __init__(self) -> None:
        self.done = False
        self._calls: dict[Hashable, int] = {}  # an item's key to its call's number
        self._streamed: set[Hashable] = set()
        self._last_part: dict[_Words, Hashable] = {}
        self._items = Thoughts()
        self._text_chars = 0
        self._text_starts: dict[Hashable, int] = {}  # annotations count from these
        self._searches = 0

    def read(self, record: Record) -> Iterator[Delta]:
        if record.event == "error":
            raise errors.reported(record.data)
        if record.data.strip() == "[DONE]":
            self.done = True
        elif record.data and (record.event == "message" or "{" in record.data):
            event = parse(record.data)
            kind = get(event, "type", str) or record.event
            if kind == "error" or event.get("error"):
                raise errors.reported(record.data)
            yield from self._read_event(kind.removeprefix("response."), event)

    def _read_event(self, kind: str, event: Json) -> Iterator[Delta]:
        match kind:
            case "output_text.delta" | "refusal.delta":
                yield from self._extend(Text, event)
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                yield from self._extend(Reasoning, event)
            case "function_call_arguments.delta":
                key, arguments = _key(event), get(event, "delta", str)
                if key in self._calls and arguments:
                    self._streamed.add(key)
                    yield ToolCall(arguments, self._calls[key])
            case "output_text.annotation.added":
                part = _key(event), get(event, "content_index", int)
                yield from self._cite(part, [get(event, "annotation", dict)])
            case "reasoning.search_queries":  # this and the next are Perplexity's
                yield from self._search(get(event, "queries", list))
            case "reasoning.search_results":
                yield from citations.numbered(event.get("results"))
            case "output_item.added":
                yield from self._start(_key(event), get(event, "item", dict))
            case "output_item.done":
                yield from self._complete(_key(event), get(event, "item", dict))
            case "completed" | "incomplete" | "failed":
                yield from self._end(kind, get(event, "response", dict))

    def _extend(self, kind: _Words, event: Json) -> Iterator[Delta]:
        if text := get(event, "delta", str):
            key = _key(event)
            self._streamed.add(key)
            yield self._words(kind, (key, get(event, "summary_index", int)), text)
            if kind is Text:
                part = key, get(event, "content_index", int)
                self._text_starts.setdefault(part, self._text_chars - len(text))

    def _words(self, kind: _Words, part: Hashable, text: str) -> Delta:
        """Each message and each summary is a paragraph of its own."""
        follows_another = self._last_part.get(kind, part) != part
        self._last_part[kind] = part
        words = kind(f"\n\n{text}" if follows_another else text)
        if kind is Text:
            self._text_chars += len(words.text)
        return words

    def _cite(self, part: Hashable, annotations: list[Json]) -> Iterator[Citation]:
        start = self._text_starts.get(part, self._text_chars)
        return citations.in_annotations(annotations, self._text_chars - start)

    def _search(self, queries: list[object]) -> Iterator[Search]:
        self._searches += 1
        yield Search.of(*(query for query in queries if isinstance(query, str)))

    def _start(self, key: Hashable, item: Json) -> Iterator[Delta]:
        if item.get("type") == "function_call" and key not in self._calls:
            number = self._calls[key] = len(self._calls)
            id_ = get(item, "call_id", str) or f"call_{number}"
            yield ToolCall("", number, id_, get(item, "name", str))

    def _complete(self, key: Hashable, item: Json) -> Iterator[Delta]:
        yield from self._start(key, item)
        if item.get("type") != "image_generation_call":
            self._items.add(key, {"item": item})
        if key not in self._streamed:
            self._streamed.add(key)
            yield from self._read_whole(key, item)
        if item.get("type") == "message":
            for index, part in enumerate(objects(item, "content")):
                yield from self._cite((key, index), objects(part, "annotations"))

    def _read_whole(self, key: Hashable, item: Json) -> Iterator[Delta]:
        match item.get("type"):
            case "function_call":
                yield ToolCall(get(item, "arguments", str) or "{}", self._calls[key])
            case "message" if text := _text_of(item):
                yield self._words(Text, key, text)
                start = self._text_chars - len(text)
                for index, part in enumerate(objects(item, "content")):
                    self._text_starts[key, index] = start
                    start += len(get(part, "text", str))
            case "reasoning" if text := _text_of(item):
                yield self._words(Reasoning, key, text)
            case "web_search_call":
                yield from self._read_search(item)
            case "search_results":  # Perplexity's
                yield from citations.numbered(item.get("results"))
            case "image_generation_call":
                yield Drawing(get(item, "result", str))

    def _read_search(self, item: Json) -> Iterator[Delta]:
        """It may also open a page that it has found, which costs nothing."""
        action = get(item, "action", dict)
        if item.get("status") == "failed":
            yield LeftOut((Remedy.FAILED_SEARCH.value,))
        elif action.get("type", "search") == "search":
            yield from self._search(
                get(action, "queries", list) or [action.get("query")]
            )

    def _end(self, kind: str, response: Json) -> Iterator[Delta]:
        self.done = True
        if not (self._streamed or self._calls):
            for index, item in enumerate(objects(response, "output")):
                yield from self._complete(index, item)
        if usage := get(response, "usage", dict):
            used = usage_in(usage, "input_tokens", "output_tokens")
            yield replace(used, searches=used.searches or self._searches)
        status = get(response, "status", str) if kind == "completed" else kind
        if status == "failed":
            raise errors.reported(json.dumps(response.get("error"), ensure_ascii=False))
        items = [block["item"] for block in self._items.blocks().values()]
        if "incomplete" in (status, *(item.get("status") for item in items)):
            word = get(get(response, "incomplete_details", dict), "reason", str)
            yield Finish(word or "incomplete", finish(word).reason or Reason.LENGTH)
            return
        if state := self._state(items):
            yield ProviderState(json.dumps(state))
        yield finish(status or kind)

    def _state(self, items: list[Json]) -> Json:
        """A round's items go back with its results, and a phase with its text."""
        messages = [i for i in items if i.get("type") == "message" and _text_of(i)]
        phase = get(messages[-1], "phase", str) if messages else ""
        state: Json = {"phase": phase} if phase else {}
        if self._calls:
            state["items"] = [kept for item in items if (kept := _to_return(item))]
        return state


def _key(event: Json) -> Hashable:
    """llama.cpp gives no index."""
    if "output_index" in event:
        return get(event, "output_index", int)
    item = get(event, "item", dict)
    return get(event, "item_id", str) or get(item, "id", str) or item.get("call_id")


def _text_of(item: Json) -> str:
    parts = objects(item, "summary") or objects(item, "content")
    texts = (get(part, "text", str) + get(part, "refusal", str) for part in parts)
    return ("\n\n" if item.get("type") == "reasoning" else "").join(texts)


def _to_return(item: Json) -> Json | None:
    """With no ids, which would point to what `store: false` has not stored."""
    match item.get("type"):
        case "reasoning":
            thought = {
                n: item[n] for n in ("encrypted_content", "content") if item.get(n)
            }
            summary = objects(item, "summary")
            return (
                {"type": "reasoning", "summary": summary, **thought}
                if thought
                else None
            )
        case "message" if (text := _text_of(item)).strip():
            phase = {"phase": item["phase"]} if item.get("phase") else {}
            return {"type": "message", "role": "assistant", "content": text, **phase}
        case "function_call":
            return {"type": "function_call"}  # its place; the turn has the rest
    return None
