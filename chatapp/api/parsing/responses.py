"""A request of Responses."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from chatapp import limits
from chatapp.api import errors
from chatapp.api.asked import Asked, Call, Entry, Json
from chatapp.api.parsing import common
from chatapp.api.parsing.common import (
    ONLY_FUNCTIONS,
    Count,
    Parts,
    Shape,
    Word,
    text_stands_for,
)

_OWN_NAMES = {
    "messages": "input",
    "reasoning_effort": "reasoning.effort",
    "response_format": "text.format",
    "verbosity": "text.verbosity",
}


class Item(Shape):
    type: Word = "message"
    role: Literal["system", "developer", "user", "assistant"] = "user"
    content: Parts = []
    call_id: str = ""
    name: str = ""
    arguments: str = ""
    output: Parts = []


class ToolChoice(common.ToolChoice):
    def as_given(self) -> str | Json:
        return self.model_dump() if self.name else self.type


class Format(common.Format, common.NamedSchema):
    pass


class Text(Shape):
    format: Format = Format.model_construct()
    verbosity: Word | None = None


class Reasoning(Shape):
    effort: Word | None = None


class ResponsesRequest(common.Request):
    input: Annotated[
        list[Item],
        Field(max_length=limits.API_MESSAGES),
        text_stands_for(lambda it: [{"content": it}]),
    ]
    instructions: str = ""
    previous_response_id: str = ""
    background: bool = False
    tools: list[Annotated[common.Function | None, ONLY_FUNCTIONS]] = Field(
        [], max_length=limits.API_TOOLS
    )
    tool_choice: Annotated[ToolChoice, text_stands_for(lambda it: {"type": it})] = (
        ToolChoice(type="auto")
    )
    text: Text = Text()
    reasoning: Reasoning = Reasoning()
    max_output_tokens: Count | None = None
    metadata: dict[str, str] = Field({}, max_length=16)

    # These are refused.
    conversation: Any = None
    prompt: Any = None
    truncation: str = "disabled"
    include: list[str] = []  # only if it asks for logprobs

    @property
    def functions(self) -> list[common.Function]:
        return [tool for tool in self.tools if tool]

    def echo(self) -> Json:
        as_given = {"model", "background", "metadata", "temperature", "top_p"}
        as_given |= {"max_output_tokens", "parallel_tool_calls", "reasoning"}
        format_ = self.text.format.model_dump(by_alias=True, exclude_unset=True)
        return self.model_dump(include=as_given) | {
            "instructions": self.instructions or None,
            "previous_response_id": self.previous_response_id or None,
            "text": {"format": {"type": "text"} | format_},
            "tool_choice": self.tool_choice.as_given(),
            "tools": [{"type": "function", **it.model_dump()} for it in self.functions],
        }


def parse(body: Json) -> Asked:
    request = ResponsesRequest.parse(body)
    common.refuse_any(
        conversation=request.conversation,
        prompt=request.prompt,
        truncation=request.truncation != "disabled",
        top_logprobs=request.top_logprobs,
        include="message.output_text.logprobs" in request.include,
    )
    tools = [function.as_tool() for function in request.functions]
    format_ = request.text.format
    return Asked(
        model=request.model,
        entries=_entries(request.input),
        instructions=request.instructions,
        previous_id=request.previous_response_id,
        tools=tools,
        **format_.schema_fields(format_, "text.format"),
        output_tokens=request.max_output_tokens,
        parameters=request.parameters(
            tools,
            request.tool_choice,
            reasoning_effort=request.reasoning.effort,
            verbosity=request.text.verbosity,
        ),
        own_names=_OWN_NAMES,
        is_streamed=request.stream,
        is_background=request.background,
        echo=request.echo(),
    )


def _entries(items: Sequence[Item]) -> list[Entry]:
    """A round's words and calls are items apart, and make one entry."""
    entries: list[Entry] = []
    for number, item in enumerate(items):
        if (new := _entry(item, f"input[{number}]")) is None:
            continue
        last = entries[-1] if entries else Entry("")
        if last.role == new.role == "assistant" and (last.calls or new.calls):
            text = "\n\n".join(filter(None, [last.text, new.text]))
            entries[-1] = last._replace(text=text, calls=[*last.calls, *new.calls])
        else:
            entries.append(new)
    return entries


def _entry(item: Item, param: str) -> Entry | None:
    match item.type:
        case "message" if "content" not in item.model_fields_set:
            raise errors.invalid(f"{param}.content", f"'{param}' has no content.")
        case "message":
            return common.entry(item.role, item.content, f"{param}.content")
        case "function_call":
            call = Call(item.call_id, item.name, item.arguments)
            return Entry("assistant", calls=[call])
        case "function_call_output":
            result = common.entry("tool", item.output, f"{param}.output")
            return result._replace(call_id=item.call_id)
        case "reasoning" | "web_search_call" | "image_generation_call":
            return None  # a model's own work, which no other can take back
    raise errors.unsupported(f"{param}.type", f"an item cannot be a '{item.type}'")
