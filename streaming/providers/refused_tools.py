"""Which of a request's tools a provider's refusal is about."""

import re
from collections.abc import Sequence

from streaming.tools.base import Tool

# OpenAI: Automattic/wordpress-mcp#103.
_BY_NAME = re.compile(r"Invalid schema for function \W+([\w-]+)")
# Anthropic: afrise/MCPSharp#9. Gemini's `function_declarations` is unverified.
_BY_PLACE = re.compile(
    r"(?:function_declarations|\btools)[.\[](\d{1,4})\]?\."
    r"(?:custom\.|function\.)?(?:input_schema|parameters)"
)


def refused_tools(detail: str, tools: Sequence[Tool]) -> frozenset[str]:
    places = {int(place) for place in _BY_PLACE.findall(detail)}
    names = _BY_NAME.findall(detail)
    return frozenset(
        tool.name for at, tool in enumerate(tools) if at in places or tool.name in names
    )
