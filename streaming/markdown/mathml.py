"""LaTeX to MathML, with guards where math-core would crash or hang."""

import re
import unicodedata
from functools import cache, lru_cache
from html.parser import HTMLParser

from math_core import LatexError, LatexToMathML

from streaming import limits

from .characters import clean
from .latex import TEXT_COMMAND, TEXT_GROUP
from .sanitize import MATH_ATTRIBUTES, MATH_TAGS
from .tree import Element, element

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\S", re.DOTALL)
_MACRO = re.compile(r"\\(?:[a-z]*command|[gex]?def|let|Declare[A-Za-z]*)(?![a-zA-Z])")
_TEXT = re.compile(rf"(?=(?P<command>{TEXT_COMMAND})){TEXT_GROUP}(?<=\}})")
_MATH_IN_TEXT = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$(?!\d)|\\\((.+?)\\\)")
# What models write and math-core refuses or misreads, and the nearest that it knows.
_REWRITES = {
    r"(?<!\\)%": r"\\%",  # a percentage, not a comment
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\label\{[^{}]*\}|\\no(?:number|tag)\b": "",
    r"\\mbox\b": r"\\text",
    r"\\substack\{((?:[^{}]|\{[^{}]*\})*)\}": (
        r"{\\begin{subarray}{c}\1\\end{subarray}}"
    ),
    r"(\\begin|\\end)\{split\}": r"\1{aligned}",
    r"(\\begin|\\end)\{smallmatrix\}": r"\1{matrix}",
    r"(\\begin|\\end)\{([pbBvV]?matrix)\*\}(?:\[[lcr]\])?": r"\1{\2}",
    r"(\\begin|\\end)\{(d?r?cases)\*\}": r"\1{\2}",
    r"(\\begin|\\end)\{align(?:ed)?at\*?\}(?:\{\d+\})?": r"\1{aligned}",
    r"(\\begin|\\end)\{flalign\*?\}": r"\1{aligned}",
    r"(\\begin|\\end)\{displaymath\}": r"\1{equation*}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
    r"\\boxed\{\$([^$]+)\$\}": r"\\boxed{\1}",
    # Each formula would be numbered from (1), which nobody wrote.
    r"(\\begin|\\end)\{(equation|align|gather|multline)\}": r"\1{\2*}",
}
# What is not a bracket in its own right comes first, and is passed over.
_BRACKET = re.compile(
    r"""\\(?:text[a-z]*|mbox|operatorname)\{[^{}]*\}
      | \\(?:left|right|middle|[bB]igg?[rm]?)(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)
      | \\(?:sqrt|smash|x[a-z]+|\\)\[
      | (?P<size>\\[bB]igg?)l(?![a-zA-Z])\s*(?P<sized>\\[a-zA-Z]+|\\?.)
      | (?P<bare>\\[a-zA-Z]+|\\?.)""",
    re.VERBOSE | re.DOTALL,
)
# The Content-Security-Policy refuses style attributes.
_STYLE_CLASSES = {
    "text-align:left": "left",
    "text-align:right": "right",
    "padding-left:0;": "flush-left",
    "padding-right:0;": "flush-right",
    "padding-left:1em": "spaced",
    "border-top": "rule-top",
    "border-bottom": "rule-bottom",
    "border-left": "rule-left",
    "border-right": "rule-right",
}


def formula(latex: str, *, display: bool) -> Element | None:
    """A `math` element, or None if the formula cannot be converted."""
    if len(latex) > limits.FORMULA_CHARS or not latex.strip():
        return None
    return _formula(latex, display)


@lru_cache(maxsize=256)  # an open paragraph's formulas come up in every frame
def _formula(latex: str, display: bool) -> Element | None:
    # Macros can expand exponentially, past every guard below.
    if _MACRO.search(latex) or _depth(latex) > limits.FORMULA_DEPTH:
        return None
    for pattern, replacement in _REWRITES.items():
        latex = re.sub(pattern, replacement, latex)
    latex = _TEXT.sub(_plain_text, latex)
    crowded = _open_brackets(latex) > limits.FORMULA_BRACKETS
    if crowded:
        latex = _BRACKET.sub(_unpaired, latex)
    mathml = _convert(latex, display)
    if mathml and crowded:
        mathml = mathml.replace(' minsize="1.2em" maxsize="1.2em"', ' stretchy="false"')
    return _Reader().read(mathml) if mathml else None


def _plain_text(group: re.Match[str]) -> str:
    r"""Take the formulas out of a `\text{…}`, and escape the signs in its words."""
    command = group["command"]
    rest = group[0][len(command) + 1 : -1]
    pieces = []
    while math := _MATH_IN_TEXT.search(rest):
        pieces += [_words(command, rest[: math.start()]), f"{{{math[1] or math[2]}}}"]
        rest = rest[math.end() :]
    words = _words(command, rest)
    return f"{{{''.join(pieces)}{words}}}" if pieces else words


def _words(command: str, text: str) -> str:
    escaped = re.sub(r"(?<!\\)[_&#$]", r"\\\g<0>", text)
    return f"{command}{{{escaped}}}"


def _convert(latex: str, display: bool = False) -> str | None:
    try:
        return _converter().convert_with_local_state(latex, displaystyle=display)
    except LatexError:
        return None
    except BaseException as error:
        # A Rust panic is not an Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        return None


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def _depth(latex: str) -> int:
    """An upper bound: any command in an open group may be awaiting its argument."""
    depth = deepest = 0
    groups: list[int] = []
    for token in _TOKEN.findall(latex):
        if token == "}" and groups:
            depth = groups.pop()
            continue
        if token == "{":
            groups.append(depth)
        depth += token in "{[" or (len(token) > 2 and not _is_symbol(token))
        deepest = max(deepest, depth)
    return deepest


@lru_cache(maxsize=1024)
def _is_symbol(command: str) -> bool:
    mathml = _convert(command) or ""
    return bool(re.fullmatch(r"<math><(mi|mo)\b[^<]*</\1></math>", mathml))


def _open_brackets(latex: str) -> int:
    return sum(_unpaired(match) != match[0] for match in _BRACKET.finditer(latex))


def _unpaired(match: re.Match[str]) -> str:
    r"""Rewrite an opening bracket with `\big`, for which no partner is sought."""
    if match["size"]:
        return f"{match['size']} {match['sized']}"
    token = match["bare"]
    if token == r"\mathopen":
        return r"\mathord"
    return rf"\big {token}" if token and _opens(token) else match[0]


@lru_cache(maxsize=1024)
def _opens(token: str) -> bool:
    if token in (r"\lvert", r"\lVert"):
        return True
    drawn = re.fullmatch(r"<math><mo[^>]*>(.)</mo></math>", _convert(token) or "")
    if drawn is None:
        return False
    return unicodedata.category(drawn[1]) == "Ps" or drawn[1] in "⌜⌞⎰"


class _Reader(HTMLParser):
    """Rebuilds MathML from allowed tags alone, so that sanitizing moves no node."""

    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("div")]
        self.too_deep = False

    def read(self, mathml: str) -> Element | None:
        self.feed(mathml)
        found = self.open[0].children()
        if self.too_deep or len(found) != 1 or isinstance(found[0], str):
            return None
        return found[0]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag not in MATH_TAGS:
            return
        kept = {name: value or "" for name, value in attrs if name in MATH_ATTRIBUTES}
        kept.pop("class", None)
        style = (dict(attrs).get("style") or "").replace(" ", "")
        if classes := [name for rule, name in _STYLE_CLASSES.items() if rule in style]:
            kept["class"] = " ".join(classes)
        self.open.append(element(tag, attrs=kept))
        self.too_deep |= len(self.open) > limits.MATHML_DEPTH

    def handle_endtag(self, tag: str) -> None:
        if tag == self.open[-1].tag:
            closed = self.open.pop()
            self.open[-1] = self.open[-1].plus([closed])

    def handle_data(self, data: str) -> None:
        self.open[-1] = self.open[-1].plus([clean(data)])
