"""An answer as Chat Completions gives it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chatapp.api.asked import Json
from chatapp.api.endings import Standing
from chatapp.api.errors import ApiError
from chatapp.api.models import ApiRequest
from chatapp.api.replies.base import NO_ARGUMENTS, citations, to_json
from streaming.deltas import (
    Content,
    Data,
    Picture,
    Reasoning,
    Text,
    ToolCall,
    sources_of,
    text_of,
)
from streaming.events import Usage
from streaming.providers.images import MEDIA_TYPE


class ChatReply:
    def __init__(self, request: ApiRequest, *, wants_usage: bool) -> None:
        created = int(request.created_at.timestamp())
        self._head = {"id": request.public_id, "created": created, **request.echo}
        self._wants_usage = wants_usage
        self._calls: set[int] = set()

    def opening(self) -> Iterator[str]:
        yield self._delta({"role": "assistant", "content": ""})

    def add(self, chunk: Content) -> Iterator[str]:
        match chunk:
            case Text(text) | Data(text):
                yield self._delta({"content": text})
            case Reasoning(text) if text:
                yield self._delta({"reasoning_content": text})
            case ToolCall(text, index) if index in self._calls:
                more = {"index": index, "function": {"arguments": text}}
                yield self._delta({"tool_calls": [more]})
            case ToolCall(index=index):
                self._calls.add(index)
                yield self._delta({"tool_calls": [{"index": index, **_call(chunk)}]})
            case Picture():
                yield self._delta({"images": [_image(chunk)]})

    def closing(self, standing: Standing) -> Iterator[str]:
        # All at once, since the SDK cannot add a second list to the first.
        if annotations := _annotations(standing.content):
            yield self._delta({"annotations": annotations})
        if standing.error:
            yield self.breaking_off(standing.error)
            return
        if not standing.reason:
            for call in _calls_in(standing.content):
                if not call.text:
                    yield from self.add(replace(call, text=NO_ARGUMENTS))
        yield self._delta({}, _finish_reason(standing))
        if self._wants_usage:
            yield self._chunk(choices=[], usage=_usage(standing.usage))
        yield "data: [DONE]\n\n"

    def breaking_off(self, error: ApiError) -> str:
        return f"data: {to_json({'error': error.as_json()})}\n\n"

    def whole(self, standing: Standing) -> Json:
        parts = standing.content
        thoughts = (part.text for part in parts if isinstance(part, Reasoning))
        no_arguments = "" if standing.reason else NO_ARGUMENTS
        calls = [replace(it, text=it.text or no_arguments) for it in _calls_in(parts)]
        extras = {
            "reasoning_content": "".join(thoughts),
            "tool_calls": [_call(it) for it in calls],
            "images": [_image(it) for it in parts if isinstance(it, Picture)],
            "annotations": _annotations(parts),
        }
        content = text_of(parts) or (None if calls else "")
        message: Json = {"role": "assistant", "content": content}
        message |= {name: value for name, value in extras.items() if value}
        choice = {"message": message, "finish_reason": _finish_reason(standing)}
        return self._head | {
            "object": "chat.completion",
            "choices": [{"index": 0, **choice}],
            "usage": _usage(standing.usage),
        }

    def _delta(self, delta: Json, finish_reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return self._chunk(choices=[choice])

    def _chunk(self, **fields: object) -> str:
        chunk = {**self._head, "object": "chat.completion.chunk", **fields}
        return f"data: {to_json(chunk)}\n\n"


def _finish_reason(standing: Standing) -> str:
    """The reasons that are no errors have the same names here."""
    return standing.reason or ("tool_calls" if _calls_in(standing.content) else "stop")


def _calls_in(parts: Sequence[Content]) -> list[ToolCall]:
    return [part for part in parts if isinstance(part, ToolCall)]


def _call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": call.text}
    return {"id": call.id, "type": "function", "function": function}


def _image(picture: Picture) -> Json:
    """In OpenRouter's form, since OpenAI has none."""
    url = f"data:{MEDIA_TYPE};base64,{picture.text}"
    return {"type": "image_url", "image_url": {"url": url}}


def _annotations(parts: Sequence[Content]) -> list[Json]:
    cited = citations(sources_of(parts))
    return [{"type": "url_citation", "url_citation": it} for it in cited]


def _usage(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
        "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
    }
