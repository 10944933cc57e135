"""A .pptx file, slide by slide, with its comments."""

import re
from collections.abc import Iterator
from itertools import chain

from chatapp.attachments.formats.office import converting
from chatapp.attachments.formats.office.package import (
    Package,
    attribute,
    each,
    words_in,
)
from chatapp.attachments.results import Reading

_SHAPES = re.compile(rb"<(\w+:|)spTree\b[^>]*(?<!/)>")
_MARK = (
    '<{p}sp><{p}txBody><m:p xmlns:m="http://schemas.openxmlformats.org/drawingml/2006/main">'
    f"<m:r><m:t>{converting.SLIDE_MARK}</m:t></m:r></m:p></{{p}}txBody></{{p}}sp>"
)


def read(package: Package) -> Reading:
    parts = package.related(package.main, "slide")
    listed = (attribute(it, "id") for it in each(package.xml(package.main), "sldId"))
    names = [parts[id_] for id_ in listed if id_ in parts]
    marked = {name: _SHAPES.sub(_mark, package.read(name), count=1) for name in names}
    text, caveats = converting.convert(package.replacing(marked), "pptx")
    slides = converting.slides_in(text)
    comments = [list(_comments(package, name)) for name in names]
    if len(slides) != len(names):  # no numbers are better than wrong ones
        whole = converting.with_extras("".join(slides), chain(*comments))
        return Reading.of_text(whole, caveats)
    return converting.as_slides(map(converting.with_extras, slides, comments), caveats)


def _mark(shapes: re.Match[bytes]) -> bytes:
    return shapes[0] + _MARK.format(p=shapes[1].decode()).encode()


def _comments(package: Package, slide: str) -> Iterator[str]:
    for name in package.related(slide, "comments").values():
        for note in each(package.xml(name), "cm"):
            yield converting.comment(note.findtext("{*}text") or words_in(note))
