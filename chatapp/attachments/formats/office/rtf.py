"""An RTF file. anydoc skips its comments and headers, unless they pose as footnotes."""

import re

from chatapp.attachments.formats.office.converting import convert
from chatapp.attachments.results import Reading

_COMMENT = re.compile(rb"(?<!\\)\{\\\*\\annotation\b ?")
_MARGIN = re.compile(rb"(?<!\\)\{\\(?:header|footer)[lrf]?\b ?")


def read(data: bytes) -> Reading:
    data = _COMMENT.sub(rb"{\\footnote Comment: ", data)
    data = _MARGIN.sub(rb"{\\footnote Page header or footer: ", data)
    return Reading.of_text(*convert(data, "rtf"))
