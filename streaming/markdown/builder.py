"""Blocks to a tree, grafted onto what is frozen; notes how much more can freeze."""

from dataclasses import dataclass
from itertools import pairwise, takewhile

from streaming import limits

from . import details, fences, repair
from .blocks import Block, Parsed
from .characters import ELIDED, clean
from .checkpoint import Checkpoint, is_placeholder, opening_lines
from .definitions import Definitions
from .direction import directed, may_hold_rtl, may_turn, undirected
from .highlight import Context, code_line
from .inline import inline_nodes
from .lenient import ENDING_CHARS
from .markup import body_row, code_block, header_row, shell, table_block
from .rows import alignments, split_row
from .scanner import Edge
from .segments import find_cuts
from .tree import Element, Node

_LISTS = ("bullet_list", "ordered_list")
_CONTAINERS = ("blockquote", "details", "footnote_reference", "list_item", *_LISTS)
_TEXTS = ("heading", "paragraph", "rest_of_line", "source", "summary")
# These may start in the middle of a line, so parsing cannot resume at them.
_AFTER_A_TAG = ("summary", "rest_of_line")

Frozen = tuple[Element, ...]


@dataclass(frozen=True, slots=True)
class _Place:
    """The containers around a block that reaches the end of the text."""

    blocks: tuple[Block, ...] = ()
    elements: Frozen = ()  # each with its children so far
    can_freeze: bool = True


class Builder:
    def __init__(
        self,
        parsed: Parsed,
        start: Checkpoint,
        edge: Edge,
        definitions: Definitions | None,
    ) -> None:
        self.parsed = parsed
        self.edge = edge
        self.definitions = definitions
        self.start = start
        self.checkpoint: Checkpoint | None = None  # a later one than `start`
        self.room = 0  # for plain words that would only lengthen the last text
        self.last_line = len(parsed.lines) - 1
        self.may_hold_rtl = start.may_hold_rtl or may_hold_rtl(start.source)

    def build(self) -> Element:
        return self._container(self.parsed.root, self.start.open, _Place())

    def _block(self, block: Block, frozen: Frozen, place: _Place | None) -> Element:
        """`frozen` is what came before in this block; only the last has a `place`."""
        if block.token.meta.get("closed"):
            place = None
        built = self._content(block, frozen, place)
        if not _has_direction(block):
            return built
        outer = block.outer and block.kind != "summary"
        if not self.may_hold_rtl:
            return undirected(built, outer=outer)
        growing = place is not None and self.edge is Edge.GROWING
        if growing and may_turn(built):
            self.room = 0
        return directed(built, outer=outer, growing=growing)

    def _content(self, block: Block, frozen: Frozen, place: _Place | None) -> Element:
        if block.kind in _CONTAINERS:
            return self._container(block, frozen, place)
        if block.kind in ("fence", "code_block"):
            return self._code(block, frozen, place)
        if block.kind == "table":
            return self._table(block, frozen, place)
        if block.kind in ("hr", "plain"):
            return shell(block).plus([block.content.replace(ELIDED, "")])
        return self._text(block, frozen, place)

    def _container(self, block: Block, frozen: Frozen, place: _Place | None) -> Element:
        built = frozen[0] if frozen else shell(block)
        children = [child for child in block.children if not is_placeholder(child)]
        for index, child in enumerate(children):
            resumed = frozen[1:] if index == 0 else ()
            inner = None
            if place and child is children[-1]:
                can_freeze = place.can_freeze and not _starts_with_code(block)
                inner = _Place(
                    (*place.blocks, block), (*place.elements, built), can_freeze
                )
                starts_line = (
                    child.start > block.start and child.kind not in _AFTER_A_TAG
                )
                if starts_line and not resumed:
                    self._freeze(
                        inner, (), child.start, self.parsed.lines[child.start :]
                    )
            if index == 0 and "checked" in block.token.meta:
                child.token.meta["checked"] = block.token.meta["checked"]
            if child.kind != "hidden":
                # With the newline, `textContent` keeps the words of two blocks apart.
                gap = "\n" if built.last else ""
                built = built.plus([gap, self._block(child, resumed, inner)])
        return built

    def _freeze(
        self,
        place: _Place,
        leaf: Frozen,
        line: int,
        rest: list[str],
        context: Context = (),
    ) -> None:
        """Resume from `rest`, which stands for the source from `line` on."""
        if place.can_freeze and self.edge is Edge.GROWING:
            containers = [block for block in place.blocks if block.kind not in _LISTS]
            source = "\n".join(opening_lines(self.parsed, containers, line) + rest)
            self.checkpoint = Checkpoint(
                place.elements + leaf, source, context, self.may_hold_rtl
            )

    def _text(self, block: Block, frozen: Frozen, place: _Place | None) -> Element:
        built = shell(block)
        if frozen:  # a late underline may have made it a heading
            built = Element(built.tag, built.attrs, frozen[0].last)
        content = block.content.replace(ELIDED, "")
        edge = self.edge if place and self._is_open(block) else Edge.CLOSED
        shown = content
        if edge is Edge.GROWING and block.kind == "paragraph":
            ended = block.end <= self.last_line
            shown = repair.without_unclear_block(block.content, line_ended=ended)
            shown = shown.removeprefix(ELIDED)
            if place and any(outer.kind == "details" for outer in place.blocks):
                shown = details.without_half_closer(shown)
        starts, room = find_cuts(shown)
        for start, end in pairwise(starts):
            built = built.plus(self._inline(shown[start:end], Edge.CLOSED))
            if place and edge is Edge.GROWING and block.kind == "paragraph":
                self._freeze_paragraph(block, place, built, len(content) - end)
        built = built.plus(self._inline(shown[starts[-1] :], edge, room))
        if shown != content or block.kind == "formula":  # words may end a formula
            self.room = 0
        return built

    def _is_open(self, block: Block) -> bool:
        if block.kind == "heading":
            return block.end > self.last_line and block.token.markup.startswith("#")
        if block.kind == "source":
            return block.end > self.last_line
        return block.end >= self.last_line

    def _freeze_paragraph(
        self, block: Block, place: _Place, built: Element, left: int
    ) -> None:
        """Freeze all but the last `left` characters, if their line is surely prose."""
        content, lines = block.content, self.parsed.lines
        cut = len(content) - left
        line_start = content.rfind("\n", 0, cut) + 1
        line = block.end - 1 - content.count("\n", cut)
        long = (
            cut - line_start > limits.LOOKAHEAD_CHARS or content[line_start] == ELIDED
        )
        if not (long or line + 2 <= self.last_line):
            return
        # A line of the content is the end of its line in the source.
        if (line_end := content.find("\n", cut)) >= 0:
            rest = content[cut:line_end]
        else:
            rest = content[cut:] + lines[line][len(lines[line].rstrip(" \t")) :]
        if len(rest.rstrip(" \t")) < ENDING_CHARS:
            return
        prefix = lines[block.start][
            : self.parsed.columns[block.start, block.token.level]
        ]
        self._freeze(
            place, (built,), block.start, [prefix + ELIDED + rest, *lines[line + 1 :]]
        )

    def _inline(
        self, source: str, edge: Edge, room: int = 0, *, in_cell: bool = False
    ) -> list[Node]:
        nodes, held = inline_nodes(source, edge, self.definitions, in_cell)
        if edge is Edge.GROWING and not held:
            self.room = room
        return nodes

    def _code(self, block: Block, frozen: Frozen, place: _Place | None) -> Element:
        lines = block.content.split("\n")
        endings = ["\n"] * (len(lines) - 1) + [""]
        if place and self.edge is not Edge.CLOSED:
            # The caret belongs after the last character, not on a line of its own.
            while len(lines) > 1 and not lines[-1].strip(" \t"):
                lines.pop()
            endings[len(lines) - 1] = ""
        # Resuming repeats the open fences; indented code has its first line stand in.
        fenced = block.kind == "fence"
        if fenced:
            skipped = len(list(takewhile(fences.is_reopening, lines)))
        else:
            skipped = int(bool(frozen))
        language = _language(block.token.info)
        code = frozen[0] if frozen else Element("code")
        context = self.start.code_context if frozen else ()
        source, first = self.parsed.lines, block.start + fenced
        last = fences.last_resumable(block.token, first + len(lines) - 1)
        for index in range(skipped, len(lines)):
            line, number = lines[index], first + index
            if place and number == last and index > skipped:
                rest = [*self._code_openers(block, number), *source[number:]]
                self._freeze(place, (code,), block.start, rest, context)
            nodes, context = code_line(line, endings[index], language, context)
            code = code.plus(nodes)
            growing = fenced and number == last == self.last_line
            if place and growing and len(line) > limits.HIGHLIGHT_LINE_CHARS:
                indent = source[number].removesuffix(line.lstrip(" \t"))
                rest = [*self._code_openers(block, number), indent + ELIDED]
                self._freeze(place, (code,), block.start, rest, context)
        is_closed = fenced and fences.closes(source[block.end - 1], block.token)
        return code_block(code, language, is_closed=is_closed and block.end > first)

    def _code_openers(self, block: Block, line: int) -> list[str]:
        source = self.parsed.lines
        return [source[block.start], *fences.reopenings(block.token, line, source)]

    def _table(self, block: Block, frozen: Frozen, place: _Place | None) -> Element:
        header, rule, *rows = block.content.split("\n")
        columns = alignments(rule)
        if frozen:
            head, body = frozen
        else:
            cells = self._cells(split_row(header, len(columns)), Edge.CLOSED)
            head = header_row(cells, columns, self.may_hold_rtl)
            body = Element("tbody")
        for index, row in enumerate(rows):
            edge = Edge.CLOSED
            if place and index == len(rows) - 1:
                source, line = self.parsed.lines, block.start + 2
                if index or not frozen:
                    rest = source[block.start : line] + source[line + index :]
                    self._freeze(place, (head, body), block.start, rest)
                edge = self.edge if block.end > self.last_line else Edge.CLOSED
            body = body.plus([self._row(row, columns, body.size, edge)])
        return table_block(head, body, shell(block))

    def _row(self, row: str, columns: list[str], above: int, edge: Edge) -> Element:
        if above * len(columns) >= limits.TABLE_CELLS:
            return body_row([[row]], columns, self.may_hold_rtl, pad=True)
        cells = split_row(row, len(columns), growing=edge is Edge.GROWING)
        if len(cells) > len(columns):  # a stray pipe must not cost the words after it
            cells[len(columns) - 1 :] = ["|".join(cells[len(columns) - 1 :])]
        text = row.rstrip(" \t")
        cell_ended = text.endswith("|") and not (cells and cells[-1].endswith("|"))
        nodes = self._cells(cells, Edge.CLOSED if cell_ended else edge)
        if "$" in row:  # the next letter may undo a formula, and so free its pipes
            self.room = 0
        return body_row(nodes, columns, self.may_hold_rtl, pad=edge is not Edge.GROWING)

    def _cells(self, cells: list[str], edge: Edge) -> list[list[Node]]:
        edges = [Edge.CLOSED] * (len(cells) - 1) + [edge]
        return [self._cell(*pair) for pair in zip(cells, edges, strict=False)]

    def _cell(self, cell: str, edge: Edge) -> list[Node]:
        text = cell.strip(" \t")
        starts, room = find_cuts(text)
        nodes: list[Node] = []
        for start, end in pairwise(starts):
            nodes += self._inline(text[start:end], Edge.CLOSED, in_cell=True)
        return nodes + self._inline(text[starts[-1] :], edge, room, in_cell=True)


def _has_direction(block: Block) -> bool:
    # A new direction makes a new element, and a new `<details>` would be shut.
    if block.kind in ("code_block", "details", "fence", "hr"):
        return False
    return block.outer or block.kind in _TEXTS


def _starts_with_code(block: Block) -> bool:
    """Indented code right after a marker leaves no room for a placeholder."""
    first = block.children[0]
    indented = first.kind == "code_block" or "indented" in first.token.meta
    return indented and first.start == block.start


def _language(info: str) -> str:
    words = info.replace(":", " ").replace(",", " ").split(maxsplit=1)
    return clean(words[0][: limits.LANGUAGE_CHARS]) if words else ""
