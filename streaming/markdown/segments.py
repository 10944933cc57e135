"""Splits long inline text into segments that are parsed apart.

A cut depends only on the text just after the previous cut, and every render
makes the same cuts. So a finished segment never changes, and can be frozen.
"""

import re
from functools import lru_cache

from streaming import limits

from .characters import CJK
from .inline import scan
from .repair import unmatched_openers
from .scanner import Edge

# Not before math that may swallow the line break in front of it, or that would then
# seem to start its line.
_WORD_START = re.compile(
    rf"(?<= )(?!\\b[eo]|\\\[\d)\S|(?<=\n)[^\s$\\]|(?<=[{CJK}])[^\W_]"
)
_ANYWHERE = re.compile(r"\S")
_BRACKETS = re.compile(r"\[[^\[\]]*\]")  # may be a reference, once its link is known


def find_cuts(text: str) -> tuple[list[int], int]:
    """The starts of the segments, and how much can be added with no new one."""
    starts, size = [0], limits.SEGMENT_CHARS
    while starts[-1] + size < len(text):
        if cut := _cut(text[starts[-1] : starts[-1] + size]):
            starts.append(starts[-1] + cut)
            size = limits.SEGMENT_CHARS
        else:
            size *= 2
    return starts, starts[-1] + size - len(text)


@lru_cache(maxsize=256)  # a window with no cut comes up again in every frame
def _cut(window: str) -> int:
    """The last start of a word that is inside nothing, or 0 to see more first."""
    state = scan(window, Edge.CLOSED)
    spans = [match.span() for match in _BRACKETS.finditer(window)]
    spans += [
        (state.offsets[index], state.offsets[delimiter.end])
        for index, delimiter in enumerate(state.delimiters)
        if delimiter.end >= 0
    ]
    openers = [state.offsets[index] for index in unmatched_openers(state)]
    end = min([state.undecided, *(openers if len(openers) < limits.OPEN_MARKS else [])])
    if state.is_swamped and window.startswith(("[", "!["), state.undecided):
        end = len(window)  # no link will come of it
    last_chance = len(window) >= 2 * limits.SPAN_CHARS
    if last_chance:  # what has been open for this long is given up
        end = max(end, limits.SPAN_CHARS)
    # A jumble of marks may have no words, and is dear to parse again.
    jumbled = len(state.runs) > len(window) // 3
    for pattern in [_WORD_START, _ANYWHERE] if jumbled else [_WORD_START]:
        for start, stop in reversed(state.runs):
            reach = max(start, len(window) // 4, 1), min(stop, end) + 1
            for cut in reversed(
                [at.start() for at in pattern.finditer(window, *reach)]
            ):
                if not any(opened < cut <= closed for opened, closed in spans):
                    return cut
    return len(window) if last_chance else 0
