"""Keeps the lines of a display formula together, for `math_rules.py` to read."""

import re

from streaming import limits

from . import latex, lenient
from .block_state import BlockState
from .characters import CJK, any_start

_CLOSERS = {"$$": "$$", r"\[": r"\]"}
_PROSE_START = re.compile(rf"[#>`]|\*\*|[-*] [A-Z*]|\d+\. |[A-Za-z]{{3,}}[ ,:]|[{CJK}]")
_OTHER_OPENER = re.compile(r"[$`]|\\[(\[]")
_STARTS = ("$$", r"\[", r"\begin{", r"\boxed{")
_HALF_START = re.compile(any_start(*_STARTS))
_WHOLE_FORMULA = re.compile(r"(?:\$\$.+\$\$|\\\[.+\\\]|\\boxed\{.+\})[.,;]?")
# Indented code that starts like a formula: a parser's action, or a shell's prompt.
_CODE = re.compile(r"\$\$ ?[=.(]|\$\$\w+ ?=.*;|\\\[\\(?:e|033)\[")


def display_math(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """A formula goes on to its closer, though a line be `=` or start with `-`."""
    if not (state.is_short(line) and state.is_finished(line)):
        return False
    text = state.text(line).rstrip()
    pair = _open_delimiter(text) or _open_environment(text)
    if pair is None:
        return False
    if silent:
        # Under half a sentence, a matrix may be part of a formula that is open.
        apart = pair[0] in _CLOSERS or latex.is_equation(pair[0])
        return apart or lenient.ends_sentence(state, line - 1)
    _push_formula(state, line, end, *pair)
    return True


def indented_math(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """Models indent a formula to set it off, and do not mean it as code."""
    if not (state.is_code_block(line) and state.is_short(line)):
        return False
    text = state.text(line).rstrip()
    if not (text.startswith(_STARTS) or _HALF_START.fullmatch(text)):
        return False
    if _CODE.match(text):
        return False
    if not display_math(state, line, end, silent):
        environment = latex.BEGIN.match(text) and r"\end{" in text
        whole = environment or _WHOLE_FORMULA.fullmatch(text)
        if state.is_finished(line) and not whole:
            return False
        state.push_leaf("formula", line, line + 1, text)
    state.tokens[-1].meta["indented"] = True
    return True


def _open_delimiter(text: str) -> tuple[str, str] | None:
    if text.endswith("$$$"):  # a price rating
        return None
    for opener, closer in _CLOSERS.items():
        at_edge = text.startswith(opener) or text.endswith(opener)
        if at_edge and _is_open(text, opener, closer):
            return opener, closer
    return None


def _open_environment(text: str) -> tuple[str, str] | None:
    for begin in latex.BEGIN.finditer(text):
        before, body = text[: begin.start()].rstrip(), text[begin.end() :]
        if _OTHER_OPENER.search(before) or latex.is_about_environment(body):
            return None
        meant = not before or before.endswith("=") or body.endswith("\\\\")
        closer = rf"\end{{{begin['name']}}}"
        if meant and _is_open(text, begin[0], closer):
            return begin[0], closer
    return None


def _is_open(text: str, opener: str, closer: str) -> bool:
    if opener == closer:
        return text.count(opener) % 2 == 1
    if opener in _CLOSERS:  # these never nest, and `\\[2pt]` only looks like one
        return closer not in text
    return text.count(opener) > text.count(closer)


def _push_formula(
    state: BlockState, line: int, end: int, opener: str, closer: str
) -> None:
    formula, stop = state.text(line), line + 1
    alone = formula.rstrip() == opener
    limit = len(formula) + limits.FORMULA_CHARS
    while stop < end and len(formula) <= limit and _is_open(formula, opener, closer):
        if _is_abandoned(state, stop, end, allows_blanks=alone):
            break
        if text := state.text(stop):
            formula += "\n" + text
        stop += 1
    state.push_leaf("formula", line, stop, formula.rstrip(" \t"))


def _is_abandoned(state: BlockState, line: int, end: int, allows_blanks: bool) -> bool:
    """Whether a formula that is still open ends before this line."""
    if state.isEmpty(line):
        return not allows_blanks
    outdented = state.sCount[line] < state.blkIndent
    if state.isEmpty(line - 1):
        return outdented or bool(_PROSE_START.match(state.text(line)))
    return outdented and state.starts_block(line, end)
