"""What real providers refuse, and in which words. The mock model enforces it.

A rule takes a call, and yields a status and a body for each thing that it refuses.
"""

import json
import re
from hashlib import sha256

CONTEXT_CHARS = 30_000
SKIP_SIGNATURE = "skip_thought_signature_validator"
FORBIDDEN = "a forbidden word"


def signature(model, *before):
    """Anthropic ties thinking to all that came before it."""
    return sha256(json.dumps([model, *before]).encode()).hexdigest()


def _error(message, status=400, **more):
    return status, {"error": {"message": message, **more}}


# The protocols themselves, which hold for every test.


def protocol(call):
    yield from {"messages": _messages, "responses": _responses, "chat": _chat}[
        call.protocol
    ](call.body)


def _chat(body):
    awaited = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if awaited[:1] != [message["tool_call_id"]]:
                yield _error("A tool message must answer the call before it.")
            awaited = awaited[1:]
            continue
        if awaited:
            yield _error("Each tool call must be followed by its result.")
        awaited = [made["id"] for made in message.get("tool_calls", [])]
        if not (message["content"] or awaited):
            yield _error("A message must have content or tool calls.")
        if awaited and "tools" not in body:
            yield _error("Calls need tools.")
    if body["messages"][-1]["role"] == "assistant":
        yield _error("Expected last role User or Tool.")


def _responses(body):
    items = body["input"]
    if body.get("store") is not False:
        yield _error("This chat would be stored for 30 days.")
    if unknown := body.keys() & {"messages", "stream_options", "reasoning_effort"}:
        yield _error(f"Unknown parameter: {unknown}.")
    for tool in body.get("tools", []):
        if tool["type"] == "web_search":
            if tool.keys() & {"name", "max_uses"}:
                yield _error("Unknown parameter in a web_search tool.")
        elif "name" not in tool or tool.get("strict") is not False:
            yield _error(
                "A tool must be flat, and 'required' must name every property."
            )
    for item in items:
        if item.get("role") == "assistant" and "type" not in item:  # llama.cpp's rule
            yield _error("Cannot determine type of 'item'")
        is_thought = item.get("type") == "reasoning"
        if "id" in item or (
            is_thought and not item.keys() & {"encrypted_content", "content"}
        ):
            yield _error("Items are not persisted when `store` is set to false.", 404)
        if is_thought and "summary" not in item:
            yield _error("Missing required parameter: 'summary'.")
    made, answered = (
        [item["call_id"] for item in items if item.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    )
    if made != answered:
        yield _error("No tool output found for function call.")


def _messages(body):
    messages = body["messages"]
    is_paused = any(b["type"] == "server_tool_use" for b in _blocks(messages[-1]))
    if "max_tokens" not in body or not (messages[-1]["role"] == "user" or is_paused):
        yield _error("max_tokens is required, and the last message is the user's.")
    names = [tool["name"] for tool in body.get("tools", [])]
    if len(set(names)) < len(names):
        yield _error("tools: Tool names must be unique.")
    for at, message in enumerate(messages):
        for block in _blocks(message):
            if block["type"] == "text" and not block["text"].strip():
                yield _error("text content blocks must contain non-whitespace text")
            if block["type"] == "thinking" and not block.get("signature"):
                yield _error("thinking.signature: Field required")
            if block["type"] == "server_tool_use" and (
                block.keys() != {"type", "id", "name", "input"} or not block["input"]
            ):
                yield _error("server_tool_use: Extra inputs are not permitted")
            if block["type"] == "tool_use":
                results = _blocks(messages[at + 1])
                if block["id"] not in [r.get("tool_use_id") for r in results]:
                    yield _error("tool_use ids were found without tool_result blocks")
                if "tools" not in body:
                    yield _error("Requests with tool_use blocks must define tools.")


def _blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


# Each provider's own. With all of them, the model "beta" is the less able one.


def openai(call):
    body = call.body
    if call.protocol == "chat":
        if "tools" in body:
            yield _error(
                "Function tools with reasoning_effort are not supported for this model "
                "in /v1/chat/completions. Please use /v1/responses instead."
            )
        if "max_tokens" in body:
            yield _error(
                "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            )
        yield from _overflow(call, "Too long.", code="context_length_exceeded")
        return
    if "summary" in body.get("reasoning", {}) and body["model"] == "beta":
        yield _error(
            "Your organization must be verified to generate reasoning summaries."
        )
    for item in body["input"]:
        if item.get("encrypted_content", signature(body["model"])) != signature(
            body["model"]
        ):
            yield _error("It could not be verified.", code="invalid_encrypted_content")
    yield from _overflow(call, "Your input exceeds the context window of this model.")


def azure(call):
    if FORBIDDEN in json.dumps(call.body):
        yield _error("The prompt was filtered.", code="content_filter")
    yield from openai(call)


def anthropic(call):
    body, messages = call.body, call.body["messages"]
    for at, message in enumerate(messages):
        bound = signature(
            body["model"], body.get("system"), body.get("tools"), messages[:at]
        )
        if any(block.get("signature", bound) != bound for block in _blocks(message)):
            yield _error("This thinking block is bound to a different conversation.")
    for tool in body.get("tools", []):
        if tool.get("input_schema", {}).keys() & {"oneOf", "allOf", "anyOf"}:
            yield _error(
                "input_schema does not support oneOf, allOf, or anyOf at the top level"
            )
    if {"temperature", "top_p"} <= body.keys():
        yield _error("Use only one of those.")
    asks_to_think = "thinking" in body or "effort" in body.get("output_config", {})
    if body["model"] == "beta" and asks_to_think:
        yield _error("This model does not have that parameter.")
    yield from _overflow(call, "prompt is too long: 200001 tokens > 200000 maximum")


def gemini(call):
    body = call.body
    roles = [message["role"] for message in body["messages"]]
    for message in body["messages"][len(roles) - roles[::-1].index("user") :]:
        for first in message.get("tool_calls", [])[:1]:
            signed = first.get("extra_content", {}).get("google", {})
            if signed.get("thought_signature") not in (
                signature(body["model"]),
                SKIP_SIGNATURE,
            ):
                status, error = _error("Function call is missing a thought_signature.")
                yield status, [error]
    if {"tools", "response_format"} <= body.keys():
        yield 400, [_error("Request contains an invalid argument.")[1]]
    yield from _overflow(call, "The input token count (9) exceeds the maximum (8).")


def deepseek(call):
    for message in call.body["messages"]:
        if "tool_calls" in message and "reasoning_content" not in message:
            yield _error(
                "The `reasoning_content` in the thinking mode must be passed back."
            )
    if "response_format" in call.body:
        yield _error("This response_format type is unavailable now")
    if _images(call):
        yield _error("unknown variant `image_url`, expected `text`")
    yield from _overflow(call, "This model's maximum context length is 8 tokens.")


def groq(call):
    if _images(call) and call.body["model"] == "beta":
        yield _error("messages[1].content must be a string")
    yield from _overflow(call, "Request too large for this model.", 413)


def mistral(call):
    body, roles = call.body, " ".join(m["role"] for m in call.body["messages"])
    for name in body.keys() & {"stream_options", "max_completion_tokens"}:
        yield 422, {"message": {"detail": [{"type": "extra_forbidden", "loc": [name]}]}}
    for message in body["messages"]:
        if not re.fullmatch(r"[a-zA-Z0-9]{9}", message.get("tool_call_id", "x" * 9)):
            yield (
                400,
                {"message": "Tool call id must be a-z, A-Z, 0-9, with a length of 9."},
            )
    if "tool user" in roles:
        yield 400, {"message": "Unexpected role 'user' after role 'tool'"}
    if _images(call) > 8:
        yield (
            400,
            {"message": "Total number of images exceeds the maximum allowed of 8."},
        )
    yield from _overflow(call, "Too large for model with 8 maximum context length")


def ollama(call):
    if "tools" in call.body and call.body["model"] == "beta":
        yield _error("registry.ollama.ai/library/beta does not support tools")
    yield from _overflow(call, "the prompt is longer than the context length")


def openrouter(call):
    if FORBIDDEN in json.dumps(call.body):
        yield _error("It was flagged.", 403, metadata={"flagged_input": FORBIDDEN})
    if "tools" in call.body and call.body["model"] == "beta":
        yield _error("No endpoints found that support tool use.", 404)
    yield from _overflow(call, "This endpoint's maximum context length is 8 tokens.")


def lm_studio(call):
    for status, body in _overflow(call, "Trying to keep the first 9 tokens, with 8."):
        yield status, {"error": body["error"]["message"]}


def xai(call):
    yield from _overflow(call, "This model's maximum prompt length is 8.")


def unheard_of(call):
    """It never says what is wrong."""
    is_too_long = any(_overflow(call, ""))
    is_too_much = call.body["model"] == "beta" and (
        _images(call) or "tools" in call.body
    )
    if "stream_options" in call.body or is_too_long or is_too_much:
        yield 422, {"detail": "No."}


def _images(call):
    return json.dumps(call.body).count("data:image/")


def _overflow(call, message, status=400, **more):
    if len(json.dumps(call.body)) > CONTEXT_CHARS:
        yield _error(message, status, **more)
