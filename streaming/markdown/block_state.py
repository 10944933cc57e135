"""The state of one block parse, with what our own rules ask of a line."""

from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from streaming import limits

from .characters import ELIDED
from .definitions import Definitions
from .scanner import Edge


class DetailsEnd(NamedTuple):
    line: int
    rest: str = ""  # what follows `</details>` on that line


class BlockState(StateBlock):
    def __init__(
        self,
        source: str,
        parser: MarkdownIt,
        edge: Edge,
        definitions: Definitions | None,
    ) -> None:
        env = {"references": definitions.links} if definitions else {}
        super().__init__(source, parser, env, [])
        self.edge = edge
        self.definitions = definitions
        self.columns: dict[tuple[int, int], int] = {}  # of blocks, by line and level
        self.details_level: int | None = None  # of the innermost `<details>`' children
        self.details_end: DetailsEnd | None = None  # once that has closed

    def text(self, line: int) -> str:
        """A line without its indentation and its containers' marks."""
        return self.src[self.bMarks[line] + self.tShift[line] : self.eMarks[line]]

    def is_short(self, line: int) -> bool:
        """Whether the line's end may still decide what kind of block it is."""
        start, end = self.bMarks[line] + self.tShift[line], self.eMarks[line]
        return end - start <= limits.LOOKAHEAD_CHARS and self.src[start] != ELIDED

    def is_finished(self, line: int) -> bool:
        return self.eMarks[line] < len(self.src)

    def is_inside(self, line: int, end: int) -> bool:
        """Whether the line has text, and is indented enough for this container."""
        if line >= end or self.isEmpty(line):
            return False
        return self.sCount[line] >= self.blkIndent

    def starts_block(self, line: int, end: int) -> bool:
        rules = self.md.block.ruler.getRules("blockquote")
        # An earlier rule may have left "paragraph", under which fewer lists start.
        parent, self.parentType = self.parentType, "root"
        found = any(rule(self, line, end, True) for rule in rules)
        self.parentType = parent
        return found

    def push_leaf(self, kind: str, start: int, end: int, content: str) -> Token:
        """Add a block that holds no others, and go on after it."""
        token = self.push(kind, "p", 0)
        token.map, token.content = [start, end], content
        self.line = end
        return token
