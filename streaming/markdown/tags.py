"""The few HTML tags that work inside a line. With an attribute, a tag is text."""

import re

from streaming import limits

from .scanner import Scanner

_BR = re.compile(r"<br ?/?>", re.IGNORECASE)
_OPENER = re.compile(r"<(sub|sup|kbd)>", re.IGNORECASE | re.ASCII)
# As in `<sub> and </sub>`, or `<kbd> marks a key`.
_ABOUT_TAG = re.compile(r"[,.]? (?:(?:and|or|\.\.\.) |[a-z]+ [a-z])")


def line_break(state: Scanner, silent: bool) -> bool:
    """`<br>` is the only way to break a line in a table cell."""
    match = _BR.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = match.end()
    return True


def paired_tag(state: Scanner, silent: bool) -> bool:
    """A subscript, superscript or key, if its closer is on the same line."""
    opener = _OPENER.match(state.src, state.pos, state.posMax)
    if opener is None or _ABOUT_TAG.match(state.src, opener.end(), state.posMax):
        return False
    tag, start = opener[1].lower(), opener.end()
    reach = min(state.posMax, start + limits.SPAN_CHARS)
    line = state.src[start:reach].partition("\n")[0]
    closer = _closer(line, tag)
    if closer is None:
        if start + len(line) < state.posMax:
            return False
        state.note_undecided(silent)
        patient = len(line) <= limits.HOLD_CHARS
        return state.is_growing(silent) and patient and state.hold()
    if not line[: closer.start()].strip():
        return False
    if not silent:
        undecided = state.undecided
        state.push_span(tag, start, start + closer.start())
        state.undecided = undecided  # nothing in it can pair with later text
    state.pos = start + closer.end()
    return True


def _closer(line: str, tag: str) -> re.Match[str] | None:
    depth = 1
    for mark in re.finditer(f"<(/?){tag}>", line, re.IGNORECASE | re.ASCII):
        depth += -1 if mark[1] else 1
        if depth == 0:
            return mark
        if depth > limits.TAG_DEPTH:
            break
    return None
