"""Splits table rows into cells."""

import re

from markdown_it.token import Token

_RULE_CELL = re.compile(r"[ \t]*:?-+:?[ \t]*")
_PIPE = re.compile(r"\\\||(?P<pipe>\|)")
# Models rarely escape the pipes in `a|b` or $|x|$.
_SPAN = r"""
    `[^`]++` | \\\((?:(?!\\[()]).)*+\\\) | \\\[(?:(?!\\[\[\]]).)*+\\\]
  | (?<!\$)\$\$(?!\ ?\|\ )[^$]++\$\$(?!\$)
  | (?<![A-Za-z0-9_$])\$(?!\s)[^$]++(?<!\s)\$(?![A-Za-z0-9_])
"""
_OPEN_SPAN = r"""
    (?: `[^`]*+ | \\[(\[](?:(?!\\[()\[\]]).)*+
      | (?<![A-Za-z0-9_$])\$\$?+(?![\s\d])(?:(?!\ \|)[^$])*+ )\Z
"""
_OUTER_PIPE = re.compile(f"{_SPAN}|{_PIPE.pattern}", re.VERBOSE)
_OUTER_PIPE_SO_FAR = re.compile(f"{_SPAN}|{_OPEN_SPAN}|{_PIPE.pattern}", re.VERBOSE)
# The one bar of `P(A\|B)` is escaped for the table's sake, and is no norm.
_CONDITION = re.compile(
    r"""( (?<![A-Za-z]) (?:[EPp]|Pr|\{[EP]\}) [(\[] [^()\[\]|]* ) \\\|
        (?= [^()\[\]|]* [)\]] )""",
    re.VERBOSE,
)
_SET_CONDITION = re.compile(r"(\\\{[^|]*)\\\|(?=.*\\\})")  # nor is a set's


def alignments(rule: str) -> list[str]:
    """Each column's alignment, which may be empty; no columns if this is no rule."""
    cells = _split(rule, _PIPE)
    if rule.startswith(("- ", "-\t")) or not all(map(_RULE_CELL.fullmatch, cells)):
        return []
    names = {":-": "left", "::": "center", "-:": "right"}
    return [names.get(cell.strip()[0] + cell.strip()[-1], "") for cell in cells]


def split_row(row: str, columns: int, *, growing: bool = False) -> list[str]:
    """As GitHub does, unless that would make too many cells."""
    if growing:
        return _split(row, _OUTER_PIPE_SO_FAR)
    cells = _split(row, _PIPE)
    return cells if len(cells) <= columns else _split(row, _OUTER_PIPE)


def without_pipe_escapes(token: Token) -> str:
    r"""In a cell's code `\|` is a pipe, but in its math it is still a norm."""
    if token.type == "code_inline":
        return token.content.replace(r"\|", "|")
    if token.tag == "math":
        latex = _CONDITION.sub(r"\1|", token.content)
        return _SET_CONDITION.sub(r"\1|", latex) if latex.count("|") == 1 else latex
    return token.content


def _split(row: str, pipes: re.Pattern[str]) -> list[str]:
    row = row.strip(" \t")
    cuts = [match.start() for match in pipes.finditer(row) if match["pipe"]]
    bounds = zip([-1, *cuts], [*cuts, len(row)], strict=True)
    cells = [row[start + 1 : end] for start, end in bounds]
    if not cells[0]:
        del cells[0]
    if cells and not cells[-1]:
        del cells[-1]
    return cells
