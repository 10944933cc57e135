"""Link definitions, and numbered sources, which look the same but are for reading."""

import re

from markdown_it import rules_block

from streaming import limits

from .block_state import BlockState
from .definitions import SOURCE_LABEL
from .link_rules import first_address

# A definition shows nothing, so `[Alice]: Hello` must not pass for one.
_ADDRESSED = re.compile(r"\[([^\[\]]+)\]:[ \t]*+(?:$|[<#]|[!-~]*(?:/|[.:][!-~]))")
_SOURCE = re.compile(rf"\[({SOURCE_LABEL})\][:：]")
_LOCAL_ADDRESS = re.compile(r"\s*<?((?:[#/]|\.\.?/|mailto:)[^\s<>]*)")
_TITLE = re.compile(r'\s*\S+\s+"([^"]+)"')


def definition(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """`[label]: address` is hidden, unless no link turns out to use it."""
    if not (state.is_short(line) and state.is_finished(line)):
        return False
    match = _ADDRESSED.match(state.text(line))
    if match is None:
        return False
    line_max = state.lineMax
    reach = limits.DEFINITION_LINES if state.definitions else 1
    state.lineMax = min(line_max, line + reach)
    found = rules_block.reference(state, line, end, silent)
    state.lineMax = line_max
    if not found or silent:
        return found
    text = _joined(state, line, state.line)
    unused = state.definitions and not state.definitions.is_used(match[1])
    if unused and first_address(text):  # `[//]: # (a comment)` has none
        _push_source(state, line, state.line, text)
    else:
        state.push_leaf("hidden", line, state.line, "")
    return True


def numbered_source(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """`[1]: …` is shown as written, and `[1]` leads to the first address in it."""
    match = _SOURCE.match(state.text(line))
    if match is None or silent:
        return match is not None
    stop = line + 1
    while stop < line + limits.DEFINITION_LINES and _goes_on(state, line, stop, end):
        stop += 1
    text = _joined(state, line, stop)
    _push_source(state, line, stop, text)
    link = _link(text[match.end() :])
    if link and state.definitions and state.is_finished(stop - 1):
        state.definitions.add_source(match[1], link)
    return True


def _goes_on(state: BlockState, first: int, line: int, end: int) -> bool:
    if not state.is_inside(line, end) or state.text(line).startswith("["):
        return False
    label_alone = _SOURCE.fullmatch(state.text(line - 1).rstrip(" \t"))
    indented = state.sCount[line] > state.sCount[first]
    return bool(label_alone or indented) and not state.starts_block(line, end)


def _link(text: str) -> dict[str, str] | None:
    local = _LOCAL_ADDRESS.match(text)
    href = local[1] if local else first_address(text)
    title = _TITLE.fullmatch(text)
    return {"href": href, "title": title[1] if title else ""} if href else None


def _joined(state: BlockState, start: int, end: int) -> str:
    return "\n".join(map(state.text, range(start, end))).rstrip(" \t")


def _push_source(state: BlockState, start: int, end: int, text: str) -> None:
    # Kept apart, or the label would be taken for a use of itself.
    label, bracket, rest = text.partition("]")
    state.push_leaf("source", start, end, rest).meta["label"] = label + bracket
