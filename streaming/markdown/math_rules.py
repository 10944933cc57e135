"""Finds formulas in inline text, and tells them from prices and variables."""

import re

from streaming import limits

from .blocks import ENVIRONMENTS
from .characters import CJK
from .scanner import Scanner

_BRACKETS = {r"\(": r"\)", r"\[": r"\]", "$$": "$$"}
_DOLLAR_BODY = re.compile(r"(?:[^$\\\n`]|\\.)*+")
# `\[1\]` and `\[citation needed\]` are escaped brackets.
_ESCAPED_BRACKETS = re.compile(r"[\d, ]+|[^\W\d_]{4,}(?: [^\W_]+)*")
_MATHEMATICAL = re.compile(r"[\\^_=]|^\s*[a-zA-Z]\s*$")
# `$ x + y $`, but not the middle of `$ 5 or $ 6`.
_SUM = re.compile(r"\s(?![a-z]{2,}\s\Z)-?[\w().|']+(?: ?[-+*/<>,] ?[\w().|']+)*+\s")
_PROSE = re.compile(rf"\s[a-zA-Z]{{3}}|[{CJK}]|\*\*")
# Price ratings: `$$$`, and what stands between those in `$$ or $$$` and `$$-$$$`.
_RATING = re.compile(r"\${3,}")
_BETWEEN_RATINGS = re.compile(
    r" ?[,/–-] ?|(?=.*\b(?:or|to|and|vs)\b)[ ,)][A-Za-z ,.()]+"
)


def bracketed_math(state: Scanner, silent: bool) -> bool:
    opener = state.src[state.pos : state.pos + 2]
    if opener not in _BRACKETS:
        return False
    if rating := _RATING.match(state.src, state.pos, state.posMax):
        return _keep(state, silent, rating[0])
    start = state.pos + 2
    reach = min(state.posMax, start + limits.FORMULA_CHARS + 2)
    end = state.src.find(_BRACKETS[opener], start, reach)
    if end >= 0:
        if opener == r"\[" and _ESCAPED_BRACKETS.fullmatch(state.src, start, end):
            return False
        if opener == "$$" and _BETWEEN_RATINGS.fullmatch(state.src, start, end):
            return _keep(state, silent, opener)
        return _push(state, silent, start, end, display=opener != r"\(")
    if opener == r"\(" and state.src.find(opener, start, reach) >= 0:  # none nest
        return False
    state.note_undecided(silent)
    if opener == "$$" and _is_prose(state.src[start:reach].partition("\n")[0]):
        return _keep(state, silent, opener)
    if state.is_growing(silent) and reach == state.posMax:
        return state.hold()
    # The backslash of an unfinished formula is not an escape.
    return (opener == "$$" or state.is_open(silent)) and _keep(state, silent, opener)


def dollar_math(state: Scanner, silent: bool) -> bool:
    source, start = state.src, state.pos + 1
    if source[state.pos] != "$" or (
        state.pos and _is_ascii_word(source[state.pos - 1])
    ):
        return False
    match = _DOLLAR_BODY.match(source, start, state.posMax)
    body = match[0] if match else ""
    end = start + len(body)
    rest = source[end : min(end + 2, state.posMax)]
    if len(rest) == 2 or rest == "\n":
        found = rest[0] == "$" and _is_formula(body, rest[1])
        return found and _push(state, silent, start, end, display=False)
    if rest == "$" and _is_formula(body, " "):
        # The next character decides, as in `$A/b$C` or `$A$1`.
        if state.is_growing(silent) and "\\" not in body and "^" not in body:
            return state.hold()
        return _push(state, silent, start, end, display=False)
    if _is_prose(body):
        return False
    state.note_undecided(silent)
    patient = len(body) <= limits.HOLD_CHARS or "\\" in body
    return state.is_growing(silent) and patient and state.hold()


def environment(state: Scanner, silent: bool) -> bool:
    """An equation's environment at the start of a line needs no delimiters."""
    source, start = state.src, state.pos
    if not source.startswith("\\b", start):
        return False
    if source[source.rfind("\n", 0, start) + 1 : start].strip(" \t"):
        return False
    rest = source[start : min(state.posMax, start + limits.FORMULA_CHARS)]
    for opener, closer in ENVIRONMENTS.items():
        if not opener.startswith(rest[: len(opener)]):
            continue
        if closer in rest:
            end = start + rest.index(closer) + len(closer)
            return _push(state, silent, start, end, display=True)
        state.note_undecided(silent)
        if _is_prose(rest[len(opener) :].partition("\n")[0]):
            return False
        reaches_end = start + len(rest) == state.posMax
        return state.is_growing(silent) and reaches_end and state.hold()
    return False


def _is_formula(body: str, following: str) -> bool:
    if not body.strip() or following.isdigit() or following == "{":
        return False
    if body[0].isspace() or body[-1].isspace():
        spaced = body[0].isspace() and body[-1].isspace()
        likely = _MATHEMATICAL.search(body) or _SUM.fullmatch(body)
        return spaced and bool(likely) and not _is_prose(body)
    if body[0].isdigit() and _is_prose(body):
        return False
    if following == "(" and "\\" not in body and (body[0] == "(" or body[-1] == "/"):
        return False  # `$(pwd)/$(date)`, `$HOME/$(date)`
    if _is_ascii_word(following):  # `$n$th`, but not `$HOME/$USER`
        return "\\" in body or (len(body) == 1 and body.islower())
    return True


def _is_prose(text: str) -> bool:
    """Whether words come before any sign of LaTeX."""
    return bool(_PROSE.search(re.split(r"[\\^_{=]", text, maxsplit=1)[0]))


def _is_ascii_word(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _push(state: Scanner, silent: bool, start: int, end: int, *, display: bool) -> bool:
    stop = end + start - state.pos
    if not silent:
        token = state.push("display_math" if display else "math", "math", 0)
        token.content, token.markup = state.src[start:end], state.src[state.pos : stop]
    state.pos = stop
    return True


def _keep(state: Scanner, silent: bool, text: str) -> bool:
    if not silent:
        state.append_pending(text)
    state.pos += len(text)
    return True
