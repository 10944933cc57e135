"""A prompt in OpenAI's Responses protocol."""

import json
from collections.abc import Iterator

from streaming import limits
from streaming.prompt import Prompt
from streaming.providers.fields import Json
from streaming.providers.images import data_url
from streaming.providers.ordering import in_their_places
from streaming.remedies import Remedy
from streaming.talk import Turn

PARAMETERS = {
    *("temperature", "top_p", "reasoning_effort", "verbosity"),
    *("tool_choice", "parallel_tool_calls"),
}

_LEAST_OUTPUT_TOKENS = 16


def body(prompt: Prompt) -> Json:
    turns = prompt.without_old_thoughts().turns()
    request: Json = {
        "model": prompt.model,
        "input": [item for turn in turns for item in _items(turn)],
        "stream": True,
        "store": False,  # or OpenAI keeps the chat for 30 days or more
        **prompt.parameters,
    }
    effort = request.pop("reasoning_effort", None)
    reasoning = {"effort": effort} if effort else {}
    if prompt.facts.reasons is not False and Remedy.NO_EXTRAS not in prompt.remedies:
        request["include"] = ["reasoning.encrypted_content"]
        if Remedy.NO_SUMMARY not in prompt.remedies:
            reasoning["summary"] = "auto"
    if reasoning:
        request["reasoning"] = reasoning
    if prompt.instructions:
        request["instructions"] = prompt.instructions
    if prompt.output_tokens:
        request["max_output_tokens"] = max(prompt.output_tokens, _LEAST_OUTPUT_TOKENS)
    # Strictness is the default here. It would make optional arguments required, and
    # refuse most schemas that people write.
    if prompt.tools:
        request["tools"] = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.parameters,
                "strict": tool.is_strict,
            }
            for tool in prompt.tools
        ]
    if prompt.searches:
        request.setdefault("tools", []).append({"type": "web_search"})
        request["max_tool_calls"] = limits.PROVIDER_SEARCHES  # not those of functions
    if isinstance(choice := request.get("tool_choice"), dict):
        request["tool_choice"] = {"type": "function", **choice["function"]}
    if text := _text_options(prompt, request.pop("verbosity", None)):
        request["text"] = text
    return request


def _text_options(prompt: Prompt, verbosity: str | None) -> Json:
    options: Json = {"verbosity": verbosity} if verbosity else {}
    if prompt.takes_any_object:
        options["format"] = {"type": "json_object"}
    elif prompt.schema is not None and prompt.sends_schema:
        described = {"name": "answer", "schema": prompt.schema, "strict": False}
        options["format"] = {
            "type": "json_schema",
            **described,
            **prompt.schema_options,
        }
    return options


def _items(turn: Turn) -> Iterator[Json]:
    # OpenAI can do without the type, and llama.cpp cannot.
    message = {"type": "message", "role": turn.role, "content": _content(turn)}
    if phase := turn.provider_state.get("phase"):
        message["phase"] = phase
    said = turn.provider_state.get("items") or ([message] if message["content"] else [])
    calls = [
        {
            "type": "function_call",
            "call_id": id_,
            "name": name,
            "arguments": json.dumps(arguments),
        }
        for id_, name, arguments, _ in turn.exchanges
    ]
    yield from in_their_places(calls, said, "function_call")
    for id_, _, _, (text, is_error, *_) in turn.exchanges:
        output = f"Error: {text}" if is_error else text
        yield {"type": "function_call_output", "call_id": id_, "output": output}


def _content(turn: Turn) -> str | list[Json]:
    if not turn.images:
        return turn.text
    return [
        {"type": "input_text", "text": piece}
        if isinstance(piece, str)
        else {"type": "input_image", "image_url": data_url(piece), "detail": "auto"}
        for piece in turn.pieces()
    ]
