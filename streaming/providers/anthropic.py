"""Asking in Anthropic's Messages protocol."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from streaming import limits
from streaming.model_facts import ModelFacts
from streaming.prompt import Prompt
from streaming.providers import images, listings
from streaming.providers.anthropic_stream import Messages
from streaming.providers.fields import Json
from streaming.providers.http import Dialect, HttpProvider
from streaming.providers.ordering import in_their_places
from streaming.remedies import Remedy
from streaming.talk import Turn

# Its later versions also run code.
_SEARCH = {
    "type": "web_search_20250305",
    "name": "web_search",
    "max_uses": limits.PROVIDER_SEARCHES,
}
_PARAMETERS = {
    *("temperature", "top_p", "reasoning_effort", "stop"),
    *("tool_choice", "parallel_tool_calls"),
}
_UNSUPPORTED = {"oneOf", "not", "if", "patternProperties", "prefixItems"}
_BOUNDS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
}


class Anthropic(HttpProvider):
    example_url = "https://api.anthropic.com"
    own_paths = ("/v1", "/v1/messages", "/chat/completions")

    async def models(self) -> list[ModelFacts]:
        return listings.read(await self._get(f"{self._base_url}/v1/models?limit=1000"))

    def unsupported(self, prompt: Prompt) -> Collection[str]:
        names = prompt.parameters.keys() - _PARAMETERS
        try:
            _closed(None if prompt.takes_any_object else prompt.schema)
        except _InexpressibleError:
            names.add("response_format")
        return names

    def _headers(self) -> dict[str, str]:
        key = {"x-api-key": self._api_key} if self._api_key else {}
        return {"anthropic-version": "2023-06-01", **key}

    def _question(self, prompt: Prompt) -> tuple[str, Json, Dialect]:
        turns, facts = prompt.without_old_thoughts().turns(), prompt.facts
        longest = prompt.output_tokens or facts.output_tokens or limits.OUTPUT_TOKENS
        body: Json = {
            "model": prompt.model,
            "messages": [m for t in turns if t.role != "system" for m in _messages(t)],
            "max_tokens": min(longest, facts.output_tokens or longest),
            "stream": True,
            **_parameters(prompt),
        }
        if Remedy.NO_EXTRAS not in prompt.remedies:
            body["cache_control"] = {"type": "ephemeral"}
            if facts.thinks_adaptively and _may_think(prompt):
                body["thinking"] = {"type": "adaptive", "display": "summarized"}
        if effort := body.pop("reasoning_effort", None):
            body["output_config"] = {"effort": effort}
        later = (turn.text for turn in turns if turn.role == "system")
        if system := "\n\n".join(filter(None, [prompt.instructions, *later])):
            body["system"] = system
        if prompt.tools:
            body["tools"] = [
                {
                    "name": t.name,
                    "description": t.description,
                    "input_schema": t.parameters,
                }
                for t in prompt.tools
            ]
        if prompt.searches:
            body.setdefault("tools", []).append(_SEARCH)
        if prompt.paused:
            body["messages"].append({"role": "assistant", "content": prompt.paused})
        if prompt.schema is not None and prompt.sends_schema:
            with suppress(_InexpressibleError):  # the instructions have it as well
                described = {"type": "json_schema", "schema": _closed(prompt.schema)}
                body.setdefault("output_config", {})["format"] = described
        return "/v1/messages", body, Messages(prompt.paused)


def _parameters(prompt: Prompt) -> Json:
    parameters = dict(prompt.parameters)
    if stop := parameters.pop("stop", None):
        parameters["stop_sequences"] = stop
    choice: Json = {}
    match parameters.pop("tool_choice", None):
        case {"function": {"name": name}}:
            choice = {"type": "tool", "name": name}
        case str(word):
            choice = {"type": "any" if word == "required" else word}
    is_serial = not parameters.pop("parallel_tool_calls", True)
    if is_serial and choice.get("type") != "none":
        choice = {"type": "auto", **choice, "disable_parallel_tool_use": True}
    return parameters | {"tool_choice": choice} if choice else parameters


def _may_think(prompt: Prompt) -> bool:
    """A model that thinks takes no sampling settings, nor a forced call."""
    chosen = prompt.parameters.keys()
    if prompt.is_verbatim and "reasoning_effort" not in chosen:
        return False
    conflicts = chosen & {"temperature", "top_p", "tool_choice"}
    return not conflicts and Remedy.NO_SUMMARY not in prompt.remedies


class _InexpressibleError(Exception):
    """Anthropic would refuse the schema, or take it to mean something else."""


def _closed(schema: Any) -> Any:
    """Anthropic refuses open objects and bounds. We check the whole schema."""
    if not isinstance(schema, dict):
        return schema
    is_object = "properties" in schema or "object" in str(schema.get("type"))
    is_map = schema.get("additionalProperties") or not schema.get("properties")
    if (is_object and is_map) or schema.keys() & _UNSUPPORTED:
        raise _InexpressibleError
    closed = {name: member for name, member in schema.items() if name not in _BOUNDS}
    for name in closed.keys() & {"properties", "$defs", "definitions"}:
        closed[name] = {key: _closed(member) for key, member in closed[name].items()}
    for name in closed.keys() & {"anyOf", "allOf"}:
        closed[name] = [_closed(member) for member in closed[name]]
    if "items" in closed:
        closed["items"] = _closed(closed["items"])
    return closed | {"additionalProperties": False} if is_object else closed


def _messages(turn: Turn) -> Iterator[Json]:
    if not turn.exchanges:
        if turn.text.strip() or turn.images:  # blank text is refused
            yield {"role": turn.role, "content": _content(turn)}
        return
    words = [{"type": "text", "text": turn.text}] if turn.text.strip() else []
    calls, results = [], []
    for id_, name, arguments, (text, is_error, *_) in turn.exchanges:
        calls.append({"type": "tool_use", "id": id_, "name": name, "input": arguments})
        results.append(
            {"type": "tool_result", "tool_use_id": id_, "is_error": is_error}
            | ({"content": text} if text.strip() else {})
        )
    state = turn.provider_state
    said = state.get("blocks") or state.get("thinking", []) + words  # as 0.1.0 kept it
    yield {"role": turn.role, "content": [*in_their_places(calls, said, "tool_use")]}
    yield {"role": "user", "content": results}


def _content(turn: Turn) -> str | list[Json]:
    if not turn.images:
        return turn.text
    return [
        _image(piece) if isinstance(piece, Path) else {"type": "text", "text": piece}
        for piece in turn.pieces()
        if isinstance(piece, Path) or piece.strip()
    ]


def _image(path: Path) -> Json:
    data = images.in_base64(path)
    source = {"type": "base64", "media_type": images.MEDIA_TYPE, "data": data}
    return {"type": "image", "source": source}
