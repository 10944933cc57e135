"""The edits that turn one tree into another, for static/js/patch.js.

    [path, drop, text]          in a text node, replace the last `drop` UTF-16 units
    [path, index, count, html]  in an element, replace `count` children from `index`

Paths and indexes refer to the DOM as it was before the whole patch.
"""

from collections.abc import Iterator
from os.path import commonprefix

from .sanitize import safe_html
from .tree import Element, Link, Node, to_html

Op = list[int | str | list[int]]


def edits(old: Element, new: Element, path: list[int]) -> Iterator[Op]:
    shared = _last_shared(old.last, new.last)
    before, after = old.children(shared), new.children(shared)
    index = shared.count if shared else 0
    if shared and isinstance(shared.node, str):
        # Leading text on either side belongs to the shared text node.
        yield from _text_edits(_pop_text(before), _pop_text(after), [*path, index - 1])
    paired = 0
    for was, now in zip(before, after, strict=False):
        if was is now:
            pass
        elif isinstance(was, str) and isinstance(now, str):
            yield from _text_edits(was, now, [*path, index + paired])
        elif isinstance(was, Element) and isinstance(now, Element) and _alike(was, now):
            yield from edits(was, now, [*path, index + paired])
        elif len(before) == len(after):
            yield [path, index + paired, 1, safe_html([now])]
        else:
            break
        paired += 1
    before, after = before[paired:], after[paired:]
    while before and after and to_html(before[-1:]) == to_html(after[-1:]):
        del before[-1], after[-1]
    if before or after:
        yield [path, index + paired, len(before), safe_html(after)]


def _last_shared(old: Link | None, new: Link | None) -> Link | None:
    while old is not new:
        if old is None or new is None:
            return None
        if old.length > new.length:
            old = old.before
        else:
            new = new.before
    return old


def _alike(old: Element, new: Element) -> bool:
    """Whether editing its children can turn `old` into `new`."""
    if (old.tag, old.attrs) != (new.tag, new.attrs):
        return False
    # A piece of MathML cannot be parsed outside its formula.
    return old.tag != "math" or old is new or to_html([old]) == to_html([new])


def _pop_text(nodes: list[Node]) -> str:
    return str(nodes.pop(0)) if nodes and isinstance(nodes[0], str) else ""


def _text_edits(old: str, new: str, path: list[int]) -> Iterator[Op]:
    if old != new:
        kept = len(old) if new.startswith(old) else len(commonprefix([old, new]))  # noqa: RUF071
        yield [path, len(old[kept:].encode("utf-16-le")) // 2, new[kept:]]
