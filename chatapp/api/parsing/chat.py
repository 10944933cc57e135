"""A request of Chat Completions."""

from typing import Annotated, Any, Literal

from pydantic import AliasPath, Field

from chatapp import limits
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


class ToolCall(Shape):
    id: Word
    name: Word = Field(validation_alias=AliasPath("function", "name"))
    arguments: str = Field("", validation_alias=AliasPath("function", "arguments"))


class Message(Shape):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Parts = []
    tool_calls: list[ToolCall] = Field([], max_length=limits.API_TOOLS)
    tool_call_id: str = ""
    name: str = ""
    prefix: bool = False  # DeepSeek and Mistral then go on from this message

    def as_entry(self, number: int) -> Entry:
        said = common.entry(self.role, self.content, f"messages[{number}].content")
        return said._replace(
            calls=[Call(it.id, it.name, it.arguments) for it in self.tool_calls],
            call_id=self.tool_call_id,
            extras=self.model_dump(include={"name", "prefix"}, exclude_defaults=True),
        )


class Tool(Shape):
    function: common.Function


class ToolChoice(common.ToolChoice):
    name: str = Field(default="", validation_alias=AliasPath("function", "name"))


class Format(common.Format):
    json_schema: common.NamedSchema = common.NamedSchema.model_construct()


class StreamOptions(Shape):
    include_usage: bool = False


class ChatRequest(common.Request):
    messages: list[Message] = Field(min_length=1, max_length=limits.API_MESSAGES)
    tools: list[Annotated[Tool | None, ONLY_FUNCTIONS]] = Field(
        [], max_length=limits.API_TOOLS
    )
    tool_choice: Annotated[ToolChoice, text_stands_for(lambda it: {"type": it})] = (
        ToolChoice(type="auto")
    )
    response_format: Format = Format()
    stream_options: StreamOptions = StreamOptions()
    max_tokens: Count | None = None
    max_completion_tokens: Count | None = None
    reasoning_effort: Word | None = None
    verbosity: Word | None = None
    stop: Annotated[list[str], text_stands_for(lambda it: [it])] = []
    seed: int | None = None
    frequency_penalty: float = Field(0, ge=-2, le=2)
    presence_penalty: float = Field(0, ge=-2, le=2)
    logit_bias: dict[str, int] = {}

    # These are refused.
    n: Count = 1
    logprobs: bool = False
    modalities: list[str] = []
    functions: list[Any] = []
    web_search_options: Json | None = None


def parse(body: Json) -> Asked:
    request = ChatRequest.parse(body)
    common.refuse_any(
        n=request.n > 1,
        logprobs=request.logprobs,
        top_logprobs=request.top_logprobs,
        modalities="audio" in request.modalities,
        functions=request.functions,
        web_search_options=request.web_search_options is not None,
    )
    tools = [tool.function.as_tool() for tool in request.tools if tool]
    format_ = request.response_format
    return Asked(
        model=request.model,
        entries=[it.as_entry(number) for number, it in enumerate(request.messages)],
        tools=tools,
        **format_.schema_fields(format_.json_schema, "response_format"),
        output_tokens=request.max_completion_tokens or request.max_tokens,
        parameters=request.parameters(
            tools,
            request.tool_choice,
            reasoning_effort=request.reasoning_effort,
            verbosity=request.verbosity,
            stop=request.stop or None,
            seed=request.seed,
            frequency_penalty=request.frequency_penalty or None,
            presence_penalty=request.presence_penalty or None,
            logit_bias=request.logit_bias or None,
        ),
        is_streamed=request.stream,
        wants_usage=request.stream_options.include_usage,
        echo={"model": request.model},
    )
