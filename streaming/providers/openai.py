"""Chat Completions, as OpenAI and the many servers that imitate it speak it."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator

from streaming.deltas import Delta, Finish, Reasoning, Text, ToolCall, Usage
from streaming.prompt import Prompt, Turn
from streaming.providers import errors
from streaming.providers.fields import Json, count, get, objects, parse
from streaming.providers.http import Dialect, HttpProvider
from streaming.reasons import Reason
from streaming.sse import Record

_CUT_SHORT = {
    "length": Reason.LENGTH,
    "max_tokens": Reason.LENGTH,
    "model_length": Reason.LENGTH,
    "content_filter": Reason.CONTENT_FILTER,
    "abort": Reason.UPSTREAM_ERROR,
    "canceled": Reason.UPSTREAM_ERROR,
    "error": Reason.UPSTREAM_ERROR,
    "insufficient_system_resource": Reason.UPSTREAM_ERROR,
}

# A listing does not say what a model is for, so its name has to.
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|whisper|\btts\b|transcribe|realtime|moderation"
    r"|dall-e|gpt-image|^sora|^babbage|^davinci",
    re.IGNORECASE,
)


class OpenAI(HttpProvider):
    async def models(self) -> list[str]:
        names = await self._list("/models")
        return [name for name in names if not _NOT_FOR_CHAT.search(name)]

    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._api_key}"} if self._api_key else {}

    def _question(self, prompt: Prompt) -> tuple[str, Json, Dialect]:
        body = {
            "model": prompt.model,
            "messages": messages(prompt),
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        return "/chat/completions", body, ChatCompletions()


def messages(prompt: Prompt) -> list[Json]:
    system = [Turn("system", prompt.instructions)] if prompt.instructions else []
    turns = system + prompt.turns()
    return [{"role": turn.role, "content": _content(turn)} for turn in turns]


def _content(turn: Turn) -> str | list[Json]:
    if not turn.images:
        return turn.text  # not every server takes a list
    blocks: list[Json] = []
    for image in turn.images:
        url = f"data:image/jpeg;base64,{b64encode(image.read_bytes()).decode()}"
        blocks.append({"type": "image_url", "image_url": {"url": url}})
    return [*blocks, {"type": "text", "text": turn.text}] if turn.text else blocks


def finish(word: str) -> Finish:
    return Finish(word, _CUT_SHORT.get(word))


class ChatCompletions:
    def __init__(self) -> None:
        self.done = False
        self._finished = False
        self._calls = _Calls()

    def read(self, record: Record) -> Iterator[Delta]:
        if record.event == "error":
            raise errors.reported(record.data)
        if record.data.strip() == "[DONE]":
            self.done = True
            if not self._finished:
                yield Finish(None)
        elif record.data and (record.event == "message" or "{" in record.data):
            yield from self._read_chunk(parse(record.data))

    def _read_chunk(self, chunk: Json) -> Iterator[Delta]:
        groq = get(chunk, "x_groq", dict)
        for choice in objects(chunk, "choices")[:1]:
            yield from self._read_delta(get(choice, "delta", dict))
            if word := get(choice, "finish_reason", str):
                self._finished = True
                yield finish(word)
        if usage := get(chunk, "usage", dict) or get(groq, "usage", dict):
            yield Usage(
                count(usage, "prompt_tokens"), count(usage, "completion_tokens")
            )
        if error := chunk.get("error") or groq.get("error"):
            raise errors.reported(json.dumps(error, ensure_ascii=False))

    def _read_delta(self, delta: Json) -> Iterator[Delta]:
        if thought := _reasoning(delta):
            yield Reasoning(thought)
        if isinstance(delta.get("content"), list):
            yield from _read_blocks(objects(delta, "content"))
        elif text := get(delta, "content", str) + get(delta, "refusal", str):
            yield Text(text)
        for fragment in objects(delta, "tool_calls"):
            yield self._calls.read(fragment)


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
        self._ids: list[str] = []
        self._by_index: dict[int, int] = {}

    def read(self, fragment: Json) -> ToolCall:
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
            if id_ in ("", self._ids[number]) and not unindexed_call:
                return ToolCall(arguments, number)
        number = self._by_index[index] = len(self._ids)
        self._ids.append(id_ or f"call_{number}")
        return ToolCall(arguments, number, self._ids[number], name)
