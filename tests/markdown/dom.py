"""A small DOM and patcher, so that thousands of examples need no browser."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from streaming.markdown import View, diff


@dataclass
class Tag:
    name: str
    attrs: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    def walk(self):
        for child in self.children:
            if isinstance(child, Tag):
                yield child
                yield from child.walk()

    @property
    def text(self):
        return "".join(child.text for child in self.children)


@dataclass
class Text:
    text: str


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Tag("root")]

    def handle_starttag(self, tag, attrs):
        node = Tag(tag, {name: value or "" for name, value in attrs})
        self.open[-1].children.append(node)
        if tag not in ("br", "hr", "input"):
            self.open.append(node)

    def handle_endtag(self, tag):
        assert self.open.pop().name == tag

    def handle_data(self, data):
        self.open[-1].children.append(Text(data))


def parse(html):
    parser = _Parser()
    parser.feed(html)
    parser.close()
    [root] = parser.open
    return root


def apply(root, ops):
    """As static/js/patch.js: every path is followed before anything changes."""
    edits = []
    for path, *arguments in ops:
        node = root
        for index in path:
            node = node.children[index]
        edits.append((node, arguments))
    for node, arguments in reversed(edits):  # so that earlier indexes stay true
        if isinstance(node, Text):
            drop, text = arguments
            units = node.text.encode("utf-16-le")
            assert 2 * drop <= len(units)
            node.text = units[: len(units) - 2 * drop].decode("utf-16-le") + text
        else:
            index, count, html = arguments
            assert index + count <= len(node.children)
            node.children[index : index + count] = parse(html).children


def frames(chunks, *, complete=True):
    """Each patch of a stream, with the arguments that render its result afresh."""
    view, text = View(), ""
    for chunk in chunks:
        old, view, text = view, view.extend(chunk), text + chunk
        yield diff(old, view), {"text": text, "partial": True}
    ending = {"text": text, "partial": not complete, "ended": not complete}
    yield diff(view, view.end(complete)), ending
