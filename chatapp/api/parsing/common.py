"""What the two protocols have in common."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from chatapp import limits
from chatapp.api import errors
from chatapp.api.asked import Entry, Image, Json
from streaming.prompt import ANY_OBJECT
from streaming.tools.base import Tool

Count = Annotated[int, Field(ge=1, le=10**8)]
Word = Annotated[str, Field(min_length=1, max_length=2 * limits.MODEL_NAME_CHARS)]

_TEXTS = {"text", "input_text", "output_text", "refusal"}
_IMAGES = {"image_url", "input_image"}
_NO_ARGUMENTS = {"type": "object", "properties": {}}


class Shape(BaseModel):
    """Unknown fields are ignored, and null is read as absent."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given

    @classmethod
    def parse(cls, body: Json) -> Self:
        try:
            return cls.model_validate(body)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
        steps = (f"[{it}]" if isinstance(it, int) else f".{it}" for it in first["loc"])
        param = "".join(steps).removeprefix(".")
        if first["type"] == "missing":
            message = f"Missing required parameter: '{param}'."
            raise errors.ApiError(400, "missing_required_parameter", message, param)
        raise errors.invalid(param, f"Invalid '{param}': {first['msg']}.")


def text_stands_for(expand: Callable[[str], object]) -> BeforeValidator:
    """For a field that has a short form, which is a string."""
    return BeforeValidator(lambda it: expand(it) if isinstance(it, str) else it)


def _if_function(tool: Any) -> Any:
    """Codex always offers OpenAI's own tools too, and can work without them."""
    is_other = isinstance(tool, dict) and tool.get("type") not in ("function", None)
    return None if is_other else tool


# Any other tool leaves None in its place, so that an error names the right number.
ONLY_FUNCTIONS = BeforeValidator(_if_function)


class ImageUrl(Shape):
    url: str = ""


class Part(Shape):
    type: Word
    text: str = ""
    refusal: str = ""
    image_url: Annotated[ImageUrl, text_stands_for(lambda it: {"url": it})] = ImageUrl()


Parts = Annotated[
    list[Part],
    Field(max_length=limits.API_MESSAGES),
    text_stands_for(lambda it: [{"type": "text", "text": it}]),
]


class Function(Shape):
    name: Word
    description: str = ""
    parameters: Json = _NO_ARGUMENTS
    strict: bool = False

    def as_tool(self) -> Tool:
        return Tool(self.name, self.description, self.parameters, is_strict=self.strict)


class NamedSchema(Shape):
    name: str = "answer"
    description: str = ""
    strict: bool = False
    schema_: Json | None = Field(None, alias="schema")


class Format(Shape):
    type: Literal["text", "json_object", "json_schema"] = "text"

    def schema_fields(self, named: NamedSchema, param: str) -> Json:
        """Those of `Asked`."""
        if self.type != "json_schema":
            return {"schema": ANY_OBJECT if self.type == "json_object" else None}
        if named.schema_ is None:
            raise errors.invalid(param, f"'{param}' has no schema.")
        options = named.model_dump(include={"name", "description", "strict"})
        chosen = {name: value for name, value in options.items() if value}
        return {"schema": named.schema_, "schema_options": chosen}


class ToolChoice(Shape):
    type: Word
    name: str = ""


class Request(Shape):
    model: Word
    stream: bool = False
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    parallel_tool_calls: bool = True
    top_logprobs: int = 0

    def parameters(
        self, tools: Sequence[Tool], choice: ToolChoice, **more: Any
    ) -> Json:
        """Without those that change nothing, which a provider may not know."""
        given = {"temperature": self.temperature, "top_p": self.top_p, **more}
        given["tool_choice"] = _forced(choice, tools)
        if tools and not self.parallel_tool_calls:
            given["parallel_tool_calls"] = False
        return {name: value for name, value in given.items() if value is not None}


def refuse_any(**wishes: object) -> None:
    for name, is_wanted in wishes.items():
        if is_wanted:
            raise errors.unsupported(name)


def entry(role: str, parts: Iterable[Part], param: str) -> Entry:
    texts: list[str] = []
    images, chars, follows_text = [], 0, False
    for number, part in enumerate(parts):
        if part.type in _TEXTS:
            texts.append("\n" * follows_text + part.text + part.refusal)
            chars += len(texts[-1])
        elif part.type not in _IMAGES or role not in ("user", "tool"):
            why = f"this message cannot hold a part of the type '{part.type}'"
            raise errors.unsupported(f"{param}[{number}].type", why)
        elif part.image_url.url.startswith("data:"):
            images.append(Image(chars, part.image_url.url))
        else:
            why = "nothing is fetched, so an image must come as a data: URL"
            raise errors.unsupported(f"{param}[{number}].image_url", why)
        follows_text = part.type in _TEXTS
    return Entry("system" if role == "developer" else role, "".join(texts), images)


def _forced(choice: ToolChoice, tools: Sequence[Tool]) -> str | Json | None:
    if choice.type == "auto" or (choice.type == "none" and not tools):
        return None
    if choice.type not in ("none", "required", "function"):
        raise errors.unsupported("tool_choice", "only functions can be chosen")
    if not any(tool.name == choice.name or choice.type != "function" for tool in tools):
        raise errors.invalid("tool_choice", "'tools' has no function to choose.")
    if choice.type == "function":
        return {"type": "function", "function": {"name": choice.name}}
    return choice.type
