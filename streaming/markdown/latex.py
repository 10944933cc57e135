"""What the rules that find formulas, and the converter, must know of LaTeX."""

import re

from streaming import limits

from .characters import CJK

# These stand apart from the sentence. The others may be one part of a formula.
_EQUATIONS = (
    *("align", "alignat", "displaymath", "eqnarray", "equation", "flalign"),
    *("gather", "multline"),
)
_PARTS = (
    *("aligned", "alignedat", "gathered", "split", "array", "darray", "subarray"),
    *("cases", "dcases", "rcases", "drcases", "matrix", "smallmatrix"),
    *("pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix"),
)
ENVIRONMENTS = [name + star for name in _EQUATIONS + _PARTS for star in ("", "*")]
BEGIN = re.compile(rf"\\begin\{{(?P<name>{'|'.join(map(re.escape, ENVIRONMENTS))})\}}")

TEXT_COMMAND = r"\\(?:text(?:rm|bf|it|tt|sf|normal)?|mbox)"
# Within one line, and three levels of braces. It may hold formulas of its own.
_GROUP = r"\{(?:\\.|[^{}\\\n]|%s)*+(?:\}|\\?\Z)"
TEXT_GROUP = TEXT_COMMAND + _GROUP % (_GROUP % (_GROUP % "(?!)"))

_SIGN = re.compile(r"[\\^_{=&]")
_SENTENCE = re.compile(
    rf"""[A-Za-z]{{2}}\ [A-Za-z]{{3}} | [{CJK}]{{4}} | [`，。、]
       | \A,?\ (?:and|or|with|to|for|is|in|then)\ """,
    re.VERBOSE,
)
_BRACE = re.compile(r"\\.|(?P<open>\{)|(?P<close>\})", re.DOTALL)


def is_equation(opener: str) -> bool:
    begin = BEGIN.match(opener)
    return begin is not None and begin["name"].rstrip("*") in _EQUATIONS


def is_about_environment(body: str) -> bool:
    r"""Whether a sentence goes on after `\begin{…}`, and so only names it."""
    line = body.partition("\n")[0]
    return "&=" not in line and bool(_SENTENCE.search(_SIGN.split(line, maxsplit=1)[0]))


def environment_end(text: str, name: str) -> int | None:
    """Where the environment that starts `text` ends."""
    marks = rf"\\(?:(?P<open>begin)|(?P<close>end))\{{{re.escape(name)}\}}"
    return _balanced_end(text, re.compile(marks))


def group_end(text: str) -> int | None:
    """Where the first group in braces ends."""
    return _balanced_end(text, _BRACE)


def _balanced_end(text: str, marks: re.Pattern[str]) -> int | None:
    depth = 0
    for mark in marks.finditer(text):
        depth += bool(mark["open"]) - bool(mark["close"])
        if mark["close"] and depth == 0:
            return mark.end()
        if depth > limits.BARE_FORMULA_DEPTH:
            break
    return None
