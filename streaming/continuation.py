"""Joining an answer that was cut short to its continuation.

The model is told to go on from exactly where it stopped, so by default nothing goes
between the two. It is also told to open a new code block if it was inside one, and
that second opening must go. The other rules are for what models do all the same.
"""

import re

from streaming.fences import Fence, open_fence, with_fence_closed

_FENCE_LINE = re.compile(
    r"^(?P<margin>[ \t]*)(?P<marker>`{3,}+|~{3,}+)(?P<info>[^`\n]*)$\n?", re.MULTILINE
)
_ITEM = r"[ \t]*([-*+]|\d{1,3}[.)]) "

# How the last line ends, how the next text starts, and what was lost between them.
_PROSE_SEAMS = [
    (r"[^#\s]", r"[ \t]*(```|~~~|#{2,6} )", "\n\n"),
    (r"[.:!?。：！？]$", r"# ", "\n\n"),
    (rf"^{_ITEM}.*[^\s*]$|[.:!?。：！？]$", _ITEM, "\n"),
    (r"\|$", r"\|", "\n"),
    (r"[a-z][.:!?]$", r"[A-Z]", " "),
    (r"[a-z][,;]$", r"[A-Za-z]", " "),
]
_CODE_SEAMS = [
    (r"\S$", r"  |\t", "\n"),
    (r"[);}]$", r"[A-Za-z]", "\n"),
]

# A shorter line could start the continuation by chance, as in "ha" and "ha!".
_REPEATED_LINE_CHARS = 6


def join(start: str, rest: str, *, rest_is_cut: bool) -> str:
    if not (start.strip() and rest.strip()):
        return start + rest
    if fence := open_fence(start):
        return _join_in_fence(start, rest, fence, rest_is_cut)
    if _FENCE_LINE.match(_last_line(start)) and not rest.startswith("\n"):
        return f"{start}\n\n{rest}"  # the cut came just after a block
    if _last_line(start).count("`") % 2:  # inside inline code, which is exact
        return start + rest
    return _join_lines(start, rest, _PROSE_SEAMS)


def join_json(start: str, rest: str, *, rest_is_cut: bool) -> str:
    """The cut may be inside a string, so only a fence is added or removed."""
    opening = _opening(rest, rest_is_cut)
    if opening is None:
        return start + rest
    code, closing, after = _split_block(rest, opening)
    if closing and (fence := open_fence(start)):
        code += f"{fence.marker}\n"
    return (start + code + after).removesuffix("\n")


def _join_in_fence(start: str, rest: str, fence: Fence, rest_is_cut: bool) -> str:
    if opening := _opening(rest, rest_is_cut):
        if not fence.code and fence.marker in _last_line(start):  # cut in its opening
            before, marker, language = start.rpartition(fence.marker)
            start = f"{before}{marker}{opening['info'] or language}\n"
        return _join_reopened(start, rest, fence, opening)
    first = _FENCE_LINE.search(rest)
    if first and first["info"].strip() and first["marker"].startswith(fence.marker):
        return f"{with_fence_closed(start)}\n\n{rest}"  # prose, and then another block
    if first and first.start() == 0 and not start.endswith("\n"):
        return f"{start}\n{rest}"
    return _join_lines(start, rest, _CODE_SEAMS)


def _join_reopened(start: str, rest: str, fence: Fence, opening: re.Match[str]) -> str:
    """Move the new block's code into the old one, with the old margin and marker."""
    code, closing, after = _split_block(rest, opening)
    before, newline, last_line = start.rpartition("\n")
    code = re.sub(f"(?m)^{opening['margin']}", "", code)
    code = _join_lines(last_line.removeprefix(fence.margin), code, _CODE_SEAMS)
    if closing:
        code += "\n" if code and not code.endswith("\n") else ""
        code += fence.marker + ("\n" if closing.endswith("\n") else "")
    return before + newline + re.sub(r"(?m)^(?!\Z)", fence.margin, code) + after


def _opening(rest: str, rest_is_cut: bool) -> re.Match[str] | None:
    """The line with which the text opens a block. A bare one may be closing the old."""
    first = _FENCE_LINE.search(rest)
    if first is None or rest[: first.start()].strip():
        return None
    if first["info"].strip():
        return first
    if later := list(_FENCE_LINE.finditer(rest, first.end())):
        opens = len(later) % 2 == 1 and not later[0]["info"].strip()
    else:
        opens = rest_is_cut and not rest.startswith("\n", first.end())
    return first if opens else None


def _split_block(text: str, opening: re.Match[str]) -> tuple[str, str, str]:
    """A block's code, its closing line if it has one, and what follows."""
    for line in _FENCE_LINE.finditer(text, opening.end()):
        if line["marker"].startswith(opening["marker"]) and not line["info"].strip():
            return text[opening.end() : line.start()], line[0], text[line.end() :]
    return text[opening.end() :], "", ""


def _join_lines(start: str, rest: str, seams: list[tuple[str, str, str]]) -> str:
    line = _last_line(start)
    if _starts_again(line, rest.partition("\n")[0]):
        return start.removesuffix(line) + rest
    for ending, beginning, lost in seams:
        if re.search(ending, line) and re.match(beginning, rest):
            return start + lost + rest
    return start + rest


def _starts_again(cut_line: str, next_line: str) -> bool:
    """Whether the model has written the line that was cut once more, and in full."""
    if not next_line.startswith(cut_line) or next_line == cut_line:
        return False
    if cut_line.isspace():
        # Three spaces are usual in a list, but a deeper odd indentation is not.
        total = len(cut_line) + len(next_line) - len(next_line.lstrip())
        return total > 3 and total % 2 == 1
    return len(cut_line) >= _REPEATED_LINE_CHARS and any(map(str.isalpha, cut_line))


def _last_line(text: str) -> str:
    return text.rpartition("\n")[2]
