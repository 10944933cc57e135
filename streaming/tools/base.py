import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

import jiter

from streaming import limits
from streaming.deltas import Source
from streaming.text import storable
from streaming.tools.wording import Failure, Omission


class ToolError(Exception):
    """Its message goes back to the model, and onto the page."""


class Quote(NamedTuple):
    """A passage of a user's file, in a result."""

    file_id: str
    number: int
    page: int
    per_page: int
    end: int  # in the result's text


class Result(NamedTuple):
    text: str
    is_error: bool = False
    quotes: Sequence[Quote] = ()
    sources: Sequence[Source] = ()  # the pages that it numbers

    def cut_to(self, chars: int) -> "Result":
        if (excess := len(self.text) - chars) <= 0:
            return self
        text = f"{self.text[:chars]}\n{Omission.CUT.format(count=excess)}"
        quotes = [quote for quote in self.quotes if quote.end <= chars]
        return self._replace(text=text, quotes=quotes)


async def _not_ours(arguments: dict[str, Any]) -> Result:
    raise ToolError(Failure.TOOL_GONE)


@dataclass(frozen=True)
class Tool:
    """One with no `work` is a program's own, which runs it itself."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema
    is_safe: bool = False  # it runs with no approval
    work: Callable[[dict[str, Any]], Awaitable[str | Result]] = _not_ours
    is_strict: bool = False  # OpenAI then holds the arguments to the schema

    @property
    def summary(self) -> str:
        """What a model reads about it."""
        return self.description + json.dumps(self.parameters)

    async def run(self, arguments: dict[str, Any], seconds: float) -> Result:
        """The arguments have been checked. Any failure is a result too."""
        try:
            async with asyncio.timeout(seconds):
                result = await self.work(arguments)
            return _bounded(Result(result) if isinstance(result, str) else result)
        except TimeoutError:
            failure = Failure.TIMED_OUT.format(seconds=f"{seconds:g}")
        except ToolError as error:
            failure = str(error)
        return _bounded(Result(failure, is_error=True))


def legal_name(name: str) -> str:
    """Providers allow only these characters, and this many."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64] or "unnamed"


def distinct_name(name: str, chars: int = 64) -> str:
    """A legal name that ends in a mark of what making it legal has lost."""
    mark = sha256(name.encode(errors="replace")).hexdigest()[:8]
    return f"{legal_name(name)[: chars - 9]}-{mark}"


def arguments_in(text: str) -> dict[str, Any] | None:
    """None unless it is a whole JSON object. Some models send nothing for `{}`."""
    try:
        arguments = jiter.from_json(text.strip().encode() or b"{}", allow_inf_nan=False)
        json.dumps(arguments, allow_nan=False)  # 1e999 is read as infinity
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None


def _bounded(result: Result) -> Result:
    result = result.cut_to(limits.TOOL_RESULT_CHARS)
    return result._replace(text=storable(result.text))
