"""Asking OpenAI, and the many servers that imitate it."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator

from streaming.prompt import Prompt, Turn
from streaming.providers.fields import Json
from streaming.providers.http import Dialect, HttpProvider
from streaming.providers.openai_stream import ChatCompletions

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
        body: Json = {
            "model": prompt.model,
            "messages": messages(prompt),
            "stream": True,
            "stream_options": {"include_usage": True},
            **prompt.parameters,
        }
        if prompt.output_tokens:
            body[prompt.output_parameter] = prompt.output_tokens
        if prompt.tools:
            body["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": tool.name,
                        "description": tool.description,
                        "parameters": tool.parameters,
                    },
                }
                for tool in prompt.tools
            ]
        if prompt.schema is not None and prompt.sends_schema:
            # Not `strict`, under which OpenAI refuses most schemas that people write.
            described = {"name": "answer", "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        return "/chat/completions", body, ChatCompletions()


def messages(prompt: Prompt) -> list[Json]:
    system = [Turn("system", prompt.instructions)] if prompt.instructions else []
    return [message for turn in system + prompt.turns() for message in _messages(turn)]


def _messages(turn: Turn) -> Iterator[Json]:
    if not turn.exchanges:
        yield {"role": turn.role, "content": _content(turn)}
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
    yield said | turn.provider_state.get("message", {})
    for id_, _, _, (text, is_error) in turn.exchanges:
        content = f"Error: {text}" if is_error else text
        yield {"role": "tool", "tool_call_id": id_, "content": content}


def _content(turn: Turn) -> str | list[Json]:
    if not turn.images:
        return turn.text  # not every server takes a list
    blocks: list[Json] = []
    for image in turn.images:
        url = f"data:image/jpeg;base64,{b64encode(image.read_bytes()).decode()}"
        blocks.append({"type": "image_url", "image_url": {"url": url}})
    return [*blocks, {"type": "text", "text": turn.text}] if turn.text else blocks
