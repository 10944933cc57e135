"""A prompt in OpenAI's Chat Completions protocol, which most servers imitate."""

import json
from collections.abc import Collection, Iterator

from streaming import limits
from streaming.prompt import Prompt
from streaming.providers.fields import Json
from streaming.providers.images import data_url
from streaming.remedies import Remedy
from streaming.talk import Turn
from streaming.tools.base import Tool

# What Gemini takes for a call that another model made.
_ANY_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def body(prompt: Prompt) -> Json:
    request: Json = {
        "model": prompt.model,
        "messages": messages(prompt),
        "stream": True,
        **prompt.parameters,
    }
    if not prompt.remedies & {Remedy.NO_USAGE, Remedy.NO_EXTRAS}:
        request["stream_options"] = {"include_usage": True}
    if prompt.output_tokens:
        request[prompt.output_parameter] = prompt.output_tokens
    if prompt.tools:
        request["tools"] = [*map(_function, prompt.tools)]
    if prompt.searches:  # in this protocol, only OpenRouter has a search
        bounds = {"max_uses": limits.PROVIDER_SEARCHES}
        search = {"type": "openrouter:web_search", "parameters": bounds}
        request.setdefault("tools", []).append(search)
    if prompt.takes_any_object:
        request["response_format"] = {"type": "json_object"}
    elif prompt.schema is not None and prompt.sends_schema:
        # Not `strict`, under which OpenAI refuses most schemas that people write.
        described = {"name": "answer", "schema": prompt.schema, **prompt.schema_options}
        request["response_format"] = {"type": "json_schema", "json_schema": described}
    return request


def _function(tool: Tool) -> Json:
    function: Json = {
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
    }
    if tool.is_strict:
        function["strict"] = True
    return {"type": "function", "function": function}


def messages(prompt: Prompt) -> list[Json]:
    system = [Turn("system", prompt.instructions)] if prompt.instructions else []
    turns = system + prompt.turns()
    return [message for turn in turns for message in _messages(turn, prompt.remedies)]


def _messages(turn: Turn, remedies: Collection[Remedy]) -> Iterator[Json]:
    if not turn.exchanges:
        said = {"role": turn.role, "content": _content(turn)}
        yield said | turn.provider_state.get("message", {})
        return
    calls = [
        {
            "id": id_,
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
            **turn.provider_state.get("calls", {}).get(id_, {}),
        }
        for id_, name, arguments, _ in turn.exchanges
    ]
    said = {"role": turn.role, "content": turn.text, "tool_calls": calls}
    if Remedy.SIGNED_CALLS in remedies:  # of parallel calls, only the first is signed
        calls[0].setdefault("extra_content", _ANY_SIGNATURE)
    if Remedy.REASONED_CALLS in remedies:
        said["reasoning_content"] = ""
    yield said | turn.provider_state.get("message", {})
    for id_, _, _, (text, is_error, *_) in turn.exchanges:
        content = f"Error: {text}" if is_error else text
        yield {"role": "tool", "tool_call_id": id_, "content": content}


def _content(turn: Turn) -> str | list[Json]:
    if not turn.images:
        return turn.text  # not every server takes a list
    return [
        {"type": "text", "text": piece}
        if isinstance(piece, str)
        else {"type": "image_url", "image_url": {"url": data_url(piece)}}
        for piece in turn.pieces()
    ]
