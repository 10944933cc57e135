"""The frozen part of an answer, and the short source from which parsing resumes."""

from dataclasses import dataclass

from . import details
from .blocks import Block, Parsed
from .characters import ELIDED
from .highlight import Context
from .tree import Element

# A heading, since nothing on the next line can continue or change one.
PLACEHOLDER = f"# {ELIDED}"


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """`source` reopens the blocks in `open`, and goes on with the unfrozen text.

    After nine items of a list in a quote, and while the tenth has a long fence:

        open    root, quote, list (nine items), item, code (its finished lines)
        source  > 10. # ␁
                >     ```python
                >     the unfinished li
    """

    open: tuple[Element, ...] = (Element("div"),)
    source: str = ""
    code_context: Context = ()
    may_hold_rtl: bool = False  # in what is frozen

    def plus(self, text: str) -> "Checkpoint":
        source = self.source + text
        return Checkpoint(self.open, source, self.code_context, self.may_hold_rtl)


def is_placeholder(block: Block) -> bool:
    return block.kind == "heading" and block.content == ELIDED


def opening_lines(parsed: Parsed, containers: list[Block], before: int) -> list[str]:
    """Lines that reopen those `containers` which began before line `before`."""
    # Of several that begin on one line, the innermost stands for them all.
    innermost = {
        block.start: block for block in containers if 0 <= block.start < before
    }
    return [_opening_line(parsed, block) for block in innermost.values()]


def _opening_line(parsed: Parsed, block: Block) -> str:
    line = parsed.lines[block.start]
    if block.kind == "details":
        return (
            line[: parsed.columns[block.start, block.token.level]] + details.REOPENING
        )
    column = parsed.columns.get((block.start, block.token.level + 1))
    return line if column is None else line[:column] + PLACEHOLDER
