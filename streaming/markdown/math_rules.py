"""Finds formulas in inline text, and tells them from prices and variables."""

import re

from streaming import limits

from . import latex
from .characters import CJK, any_start
from .scanner import Scanner

_BRACKETS = {r"\(": r"\)", r"\[": r"\]", "$$": "$$"}
_DOLLAR_BODY = re.compile(rf"(?:{latex.TEXT_GROUP}|[^$\\\n`]|\\.)*+")
# `\[1\]` and `\[citation needed\]` are escaped brackets.
_ESCAPED_NUMBERS = re.compile(r"\d[\d, ]*")
_ESCAPED_WORDS = re.compile(r"[^\W\d_]{4,}(?: [^\W_]+)*| *")
_MATHEMATICAL = re.compile(r"[\\^_=]|^\s*[a-zA-Z]\s*$")
# `$ x + y $`, but not the middle of `$ 5 or $ 6`.
_SUM = re.compile(r"\s(?![a-z]{2,}\s\Z)-?[\w().|']+(?: ?[-+*/<>,] ?[\w().|']+)*+\s")
_PROSE = re.compile(rf"\s[a-zA-Z]{{3}}|[{CJK}]|\*\*")
_AMOUNT = re.compile(r"[-.~]?\d[^\\^_{]*")
# What joins two prices, as in `$5 or 4$` and `$5 in US$`.
_JOINING_WORD = re.compile(
    r""" [ (] (?:or|to|vs|in|at|is|of|ou) \.?[ ]
       | [ (] (?!l[ng]\ ) (?:[^\W\d_]{2,}|[aoàи]) \.?\ [\d.,]+\Z""",
    re.VERBOSE,
)
_BOXED = r"\boxed{"
_HALF_BARE = re.compile(
    any_start(_BOXED, *(rf"\begin{{{name}}}" for name in latex.ENVIRONMENTS))
)
# As in `\begin{align}...\end{align}`, or `\boxed{}`.
_EMPTY_ENVIRONMENT = re.compile(rf"[\s.…,/–-]*(?:[A-Za-z]{{2,}}|[{CJK}]+)?[\s.…]*")
_EMPTY_BOX = re.compile(r"[\s.…]*")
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
        return state.keep(silent, rating[0])
    start = state.pos + 2
    reach = min(state.posMax, start + limits.FORMULA_CHARS + 2)
    end = _find(state.src, _BRACKETS[opener], start, reach)
    if end >= 0:
        if opener == r"\[" and _ESCAPED_WORDS.fullmatch(state.src, start, end):
            return False
        if opener == r"\[" and _ESCAPED_NUMBERS.fullmatch(state.src, start, end):
            if not state.fills_line(end + 2):
                return False
            if state.is_growing(silent) and end + 2 == state.posMax:
                return state.hold()  # a source's name may follow
        if opener == "$$" and _BETWEEN_RATINGS.fullmatch(state.src, start, end):
            return state.keep(silent, opener)
        return _push(state, silent, start, end, display=opener != r"\(")
    if opener == r"\(" and _find(state.src, opener, start, reach) >= 0:  # none nest
        return False
    state.note_undecided(silent)
    if opener == "$$" and _is_prose(state.src[start:reach].partition("\n")[0]):
        return state.keep(silent, opener)
    if state.is_growing(silent) and reach == state.posMax:
        return state.hold()
    # The backslash of an unfinished formula is not an escape.
    return (opener == "$$" or state.is_open(silent)) and state.keep(silent, opener)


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


def bare_math(state: Scanner, silent: bool) -> bool:
    r"""An environment or a `\boxed{…}` is a formula with no delimiters too."""
    if not state.src.startswith("\\b", state.pos):
        return False
    start = state.pos
    rest = state.src[start : min(state.posMax, start + limits.FORMULA_CHARS)]
    if begin := latex.BEGIN.match(rest):
        if latex.is_about_environment(rest[begin.end() :]):
            return False
        length = latex.environment_end(rest, begin["name"])
        body = rest[begin.end() : length].rpartition(r"\end")[0]
        is_empty = _EMPTY_ENVIRONMENT.fullmatch(body)
    elif rest.startswith(_BOXED):
        length = latex.group_end(rest)
        is_empty = _EMPTY_BOX.fullmatch(rest[len(_BOXED) : length][:-1])
    elif _HALF_BARE.fullmatch(rest):
        length = None
    else:
        return False
    if length is None:
        return _unfinished(state, silent, rest)
    if is_empty:
        return False
    display = latex.is_equation(rest) or state.fills_line(start + length)
    return _push(state, silent, start, start + length, display=display)


def _unfinished(state: Scanner, silent: bool, rest: str) -> bool:
    """Hold back a bare formula, or show it as typed if it was cut off."""
    state.note_undecided(silent)
    if not state.is_open(silent) or state.pos + len(rest) < state.posMax:
        return False
    if not state.is_growing(silent):
        for number, line in enumerate(rest.split("\n")):
            if number:
                state.push("softbreak", "br", 0)
            state.append_pending(line)
    return state.hold()


def _find(source: str, mark: str, start: int, end: int) -> int:
    r"""As `str.find`, but blind to the formulas inside a `\text{…}`."""
    marks = re.compile(f"{latex.TEXT_GROUP}|(?P<mark>{re.escape(mark)})")
    found = (match for match in marks.finditer(source, start, end) if match["mark"])
    return next((match.start() for match in found), -1)


def _is_formula(body: str, following: str) -> bool:
    if not body.strip() or following.isdigit() or following == "{":
        return False
    if body[0].isspace() or body[-1].isspace():
        spaced = body[0].isspace() and body[-1].isspace()
        likely = _MATHEMATICAL.search(body) or _SUM.fullmatch(body)
        return spaced and bool(likely) and not _is_prose(body)
    if body[0] in ")\"',;" or _is_between_prices(body):  # `($) or ($)`
        return False
    if following == "(" and "\\" not in body and (body[0] == "(" or body[-1] == "/"):
        return False  # `$(pwd)/$(date)`, `$HOME/$(date)`
    if _is_ascii_word(following):  # `$n$th`, but not `$HOME/$USER`
        return "\\" in body or (len(body) == 1 and body.islower())
    return True


def _is_between_prices(body: str) -> bool:
    """Whether this is rather what stands between the signs in `$5 (or 4$)`."""
    if body[0].isdigit() and _is_prose(body):
        return True
    if not _AMOUNT.fullmatch(body):
        return False
    unpaired = sum(map(body.count, "([")) != sum(map(body.count, ")]"))
    return unpaired or ("=" not in body and bool(_JOINING_WORD.search(body)))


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
