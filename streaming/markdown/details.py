"""`<details>` with a `<summary>`, as a container of blocks."""

import re

from markdown_it import rules_block

from streaming import limits

from .block_state import BlockState, DetailsEnd
from .characters import ELIDED, any_start
from .scanner import Edge

REOPENING = f"<details>{ELIDED}"  # when parsing resumes, after the summary
HALF_TYPED_LINE = rf"""(?i:
    (?:<details>[ \t]*)? {any_start("<summary")} | {any_start("<details", "</details")}
  | </?details>[ \t]*
)"""

_OPENER = re.compile(r"<details>[ \t]*+(?=<summary>|\Z)", re.IGNORECASE)
_SUMMARY = re.compile(r"<summary>", re.IGNORECASE)
_SUMMARY_END = re.compile(r"</summary>", re.IGNORECASE)
_CLOSER = re.compile(r"</details>", re.IGNORECASE)
_LAST_CLOSER = re.compile(r"</details>[ \t]*\Z", re.IGNORECASE)
_HALF_CLOSER = re.compile(rf"{any_start('</details')}\Z", re.IGNORECASE)
_NOTHING_MORE = re.compile(r"[ \t\n>]*\Z")


def details(state: BlockState, line: int, end: int, silent: bool) -> bool:
    resumed = state.text(line) == REOPENING
    opener = _OPENER.match(state.text(line))
    if not (resumed or opener) or state.is_code_block(line):
        return False
    if silent:
        return True
    summary = _find_summary(state, line, opener.end(), end) if opener else None
    if not (resumed or summary):
        return _await_summary(state, line)

    token = state.push("details_open", "details", 1)
    outer_level, state.details_level = state.details_level, state.level
    state.line = line + 1
    if summary:
        _push_summary(state, *summary, end)
    state.md.block.tokenize(state, state.line, end)
    closing, state.details_end = state.details_end, None
    state.details_level = outer_level
    state.push("details_close", "details", -1)
    if closing:
        state.line, token.meta["closed"] = closing.line + 1, True
        _push_rest(state, closing.line, closing.rest)
    token.map = [line, state.line]
    return True


def closer(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """End every container inside the `<details>`, by skipping the rest of each."""
    if state.details_level is None:
        return False
    if silent:
        return bool(_CLOSER.match(state.text(line))) or closes(state, line - 1)
    if state.details_end is None:
        tag = _CLOSER.match(state.text(line))
        if tag is None:
            return False
        state.details_end = DetailsEnd(line, state.text(line)[tag.end() :])
    state.line = end
    return True


def closes(state: BlockState, line: int) -> bool:
    """Whether a line of text ends in the closer of an open `<details>`."""
    inside = state.details_level is not None
    return inside and bool(_LAST_CLOSER.search(state.text(line)))


def paragraph(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """As markdown-it's, but a closer may follow the last word."""
    rules_block.paragraph(state, line, end, silent)
    if closes(state, state.line - 1):
        inline = state.tokens[-2]
        inline.content = _LAST_CLOSER.sub("", inline.content).rstrip(" \t\n")
        state.details_end = DetailsEnd(state.line - 1)
    return True


def indented_body(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """What is indented as HTML would be is not code."""
    if state.level != state.details_level or not state.is_code_block(line):
        return False
    indent = state.blkIndent
    state.blkIndent += (state.sCount[line] - indent) // 4 * 4
    state.md.block.tokenize(state, line, end)
    state.blkIndent = indent
    return True


def without_half_closer(text: str) -> str:
    match = _HALF_CLOSER.search(text, max(0, len(text) - len("</details")))
    return text[: match.start()].rstrip(" \t\n") if match else text


def _find_summary(
    state: BlockState, line: int, column: int, end: int
) -> tuple[int, str] | None:
    """The line on which the summary starts, and what follows its tag there."""
    text = state.text(line)[column:]
    if not text:
        line = state.skipEmptyLines(line + 1)
        text = state.text(line) if state.is_inside(line, end) else ""
    tag = _SUMMARY.match(text)
    return (line, text[tag.end() :]) if tag else None


def _await_summary(state: BlockState, line: int) -> bool:
    """With no summary the tag is text, but one may be on its way."""
    if state.edge is not Edge.GROWING:
        return False
    if not _NOTHING_MORE.match(state.src, state.eMarks[line]):
        return False
    state.push_leaf("hidden", line, line + 1, "")
    return True


def _push_summary(state: BlockState, line: int, text: str, end: int) -> None:
    stop = line + 1
    while not _SUMMARY_END.search(text) and stop < line + limits.SUMMARY_LINES:
        if not state.is_inside(stop, end) or _CLOSER.match(state.text(stop)):
            break
        text, stop = f"{text} {state.text(stop)}", stop + 1
    text, *outside = _CLOSER.split(text, maxsplit=1)
    title, *body = _SUMMARY_END.split(text, maxsplit=1)
    token = state.push_leaf("summary", line, stop, title.strip(" \t"))
    token.tag, token.meta["closed"] = "summary", bool(body)
    if body:
        _push_rest(state, stop - 1, body[0])
    if outside:
        state.details_end = DetailsEnd(stop - 1, outside[0])


def _push_rest(state: BlockState, line: int, text: str) -> None:
    """Add the words that follow a tag on its line."""
    if words := text.strip(" \t"):
        state.push_leaf("rest_of_line", line, line + 1, words)
