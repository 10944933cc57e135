"""Spelling out, in Word's XML, what a run shows that is not its text.

By pattern, since writing a parsed tree back would rename the prefixes that its
attributes refer to.
"""

import re

from chatapp.attachments.formats.office.symbols import shifted, symbol

_SYMBOL = re.compile(r"<w:sym [^>]*/>")
_SHIFTED = re.compile(r'<w:vertAlign w:val="(super|sub)script" ?/>.*?</w:r>', re.DOTALL)
_TEXT = re.compile(r"(<w:t(?: [^>]*)?>)([^<&]*)(?=</w:t>)")
_FIELD = re.compile(r"<w:fldChar [^>]*>\s*<w:ffData>.*?</w:ffData>", re.DOTALL)


def spelled_out(xml: bytes) -> bytes:
    text = xml.decode(errors="surrogateescape")
    text = re.sub(r"<w:noBreakHyphen ?/>", _as_text("-"), text)
    text = _FIELD.sub(_field, _SHIFTED.sub(_shift, _SYMBOL.sub(_symbol, text)))
    return text.encode(errors="surrogateescape")


def _symbol(tag: re.Match[str]) -> str:
    font = re.search(r'w:font="([^"]*)"', tag[0])
    code = re.search(r'w:char="([0-9A-Fa-f]{2,4})"', tag[0])
    return _as_text(symbol(font[1], int(code[1], 16))) if font and code else tag[0]


def _shift(run: re.Match[str]) -> str:
    is_raised = run[1] == "super"
    return _TEXT.sub(lambda it: it[1] + shifted(it[2], is_raised=is_raised), run[0])


def _field(field: re.Match[str]) -> str:
    """The state of an old form's box or list is kept only in its definition."""
    xml, shown = field[0], ""
    if "<w:checkBox" in xml:
        state = _value(xml, "checked") or _value(xml, "default") or "0"
        shown = "☐ " if state in ("0", "false", "off") else "☑ "
    elif entries := re.findall(r'<w:listEntry w:val="([^"]*)"', xml):
        chosen = _value(xml, "result") or _value(xml, "default")
        shown = "".join(entries[int(chosen) if chosen.isdecimal() else 0 :][:1])
    return _as_text(shown) + xml


def _value(xml: str, name: str) -> str:
    found = re.search(rf'<w:{name}(?: w:val="([^"]*)")? ?/>', xml)
    return (found[1] or "1") if found else ""


def _as_text(shown: str) -> str:
    return f'<w:t xml:space="preserve">{shown}</w:t>'
