"""Blocks that models mean, where CommonMark would read something else."""

import re

from markdown_it import rules_block

from streaming import limits

from . import details, fences
from .block_state import BlockState

# How much of a line's end the rules here read, and so must stay unfrozen.
ENDING_CHARS = 4
_SENTENCE_END = re.compile(r"""[.!?:…。！？：؟][*_)"”’」）]{0,3}\Z""")
_NUMBER = re.compile(r"[0-9]{1,3}[.)][ \t]+\S")  # not a year


def underlined_heading(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """As markdown-it's, but `---` under a sentence is left to be a rule."""
    count = len(state.tokens)
    if not rules_block.lheading(state, line, end, silent):
        return False
    underline = state.line - 1
    is_rule = rules_block.hr(state, underline, end, True)
    under_sentence = is_rule and _SENTENCE_END.search(_ending(state, underline - 1))
    if not (under_sentence or details.closes(state, underline - 1)):
        return True
    del state.tokens[count:]
    state.line = line
    return False


def later_number(state: BlockState, line: int, end: int, silent: bool) -> bool:
    """End a paragraph at `4.` as at `1.`, unless its sentence may be going on."""
    start = state.bMarks[line] + state.tShift[line]
    if not (silent and _NUMBER.match(state.src, start, state.eMarks[line])):
        return False
    if state.sCount[line] < state.blkIndent:  # the list rule has had its say
        return False
    return ends_sentence(state, line - 1)


def ends_sentence(state: BlockState, line: int) -> bool:
    """Whether a line ends as a sentence or a bold label does."""
    ending = _ending(state, line)
    return ending.endswith("**") or bool(_SENTENCE_END.search(ending))


def least_indent(state: BlockState) -> int:
    """For the container just opened: two spaces will do under `1.` and `10.`."""
    if not state.tokens or state.tokens[-1].type != "list_item_open":
        return state.blkIndent
    return state.blkIndent - len(state.tokens[-1].info)  # its number, if any


def shallow_block(state: BlockState, line: int, end: int) -> bool:
    """Take bullets or a fence into an item, though they start left of its text."""
    if state.level >= limits.BLOCK_DEPTH:
        return False
    indent = state.blkIndent
    if state.src.startswith(("-", "*", "+"), state.bMarks[line] + state.tShift[line]):
        state.blkIndent = state.sCount[line]
        is_rule = rules_block.hr(state, line, end, True)
        found = not is_rule and rules_block.list_block(state, line, end, False)
    else:
        state.blkIndent = state.listIndent  # its code may not be indented at all
        found = fences.fence(state, line, end, False)
    state.blkIndent = indent
    return found


def _ending(state: BlockState, line: int) -> str:
    return state.text(line).rstrip(" \t")[-ENDING_CHARS:]
