"""An RTF file. anydoc skips comments, headers and text boxes, but not footnotes."""

import re

from chatapp.attachments.formats.office.converting import convert
from chatapp.attachments.results import Reading

_COMMENT = re.compile(rb"(?<!\\)\{\\\*\\annotation\b ?")
_MARGIN = re.compile(rb"(?<!\\)\{\\(?:header|footer)[lrf]?\b ?")
_SHAPE_OR_ITS_TEXT = re.compile(rb"\{\\shp\b|\{\\shptxt\b ?")
_BRACE = re.compile(rb"\\.|[{}]", re.DOTALL)
_RAISED_NUMBER = re.compile(rb"(\\super\b(?:\s*\\[a-z]+-?\d*)*\s+)(?=-?\d)")


def read(data: bytes) -> Reading:
    data = _COMMENT.sub(rb"{\\footnote Comment: ", data)
    data = _MARGIN.sub(rb"{\\footnote Page header or footer: ", data)
    data = _RAISED_NUMBER.sub(rb"\1^", _with_boxes_as_notes(data))
    return Reading.of_text(*convert(data, "rtf"))


def _with_boxes_as_notes(data: bytes) -> bytes:
    pieces, copied, shape_at = [], 0, 0
    for found in _SHAPE_OR_ITS_TEXT.finditer(data):
        if b"txt" not in found[0]:
            shape_at = found.start()
        elif shape_at >= copied:
            words = data[found.end() : _end_of_group(data, found.end())]
            pieces += [data[copied:shape_at], rb"{\footnote Text box: ", words, b"}"]
            copied = shape_at
    return b"".join([*pieces, data[copied:]])


def _end_of_group(data: bytes, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(data, start):
        depth += {b"{": 1, b"}": -1}.get(brace[0], 0)
        if not depth:
            return brace.start()
    return start
