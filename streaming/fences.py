"""Code fences in markdown source, as any CommonMark reader would see them."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")


class Fence(NamedTuple):
    marker: str
    margin: str  # what starts each of its lines, in a list or a quotation
    code: str


def open_fence(text: str) -> Fence | None:
    """The fence that the text ends inside."""
    if "```" not in text and "~~~" not in text:
        return None
    lines = re.split(r"\r\n?|\n", text.rstrip())
    tokens = _BLOCKS.parse("\n".join(lines) + "\n")
    last = next((token for token in reversed(tokens) if token.nesting >= 0), None)
    if not (last and last.map and last.type == "fence"):
        return None
    start = last.map[0]
    if start + 1 + last.content.count("\n") < len(lines):  # a closing line follows
        return None
    before_marker = lines[start].partition(last.markup)[0]
    return Fence(last.markup, re.sub(r"[^>\t]", " ", before_marker), last.content)


def with_fence_closed(text: str) -> str:
    """Left open, a fence would turn whatever is put after the text into code."""
    text = text.rstrip()
    fence = open_fence(text)
    return f"{text}\n{fence.margin}{fence.marker}" if fence else text


def code_block(text: str, language: str) -> str:
    marker = _backticks_beyond(text, least=3)
    return f"{marker}{language}\n{text}\n{marker}"


def code_span(text: str) -> str:
    text = " ".join(text.split()) or " "
    marker = _backticks_beyond(text, least=1)
    return f"{marker} {text} {marker}" if "`" in text else f"{marker}{text}{marker}"


def _backticks_beyond(text: str, least: int) -> str:
    """More than the text has in a row, so that nothing in it can end the code."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)
