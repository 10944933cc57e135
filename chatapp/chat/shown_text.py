"""An answer's words as its reader sees them, on one line, for search.

This may run in the transaction that ends an answer, so it parses nothing: a few
patterns, each linear in the text, take the markup out. Where they misjudge it a snippet
is a little off, but no word is lost, since the source is searched too.
"""

import html.entities
import json
import re
from collections.abc import Iterable, Iterator

from streaming.text import storable

# While markup is removed, noncharacters stand in for the marks that are only text.
_MARKUP = "\\`*_~[]()<>|#-+=&$:"
_STAND_INS = "".join(chr(0xFDD0 + number) for number in range(len(_MARKUP)))
_PROTECT = str.maketrans(_MARKUP, _STAND_INS)
_STAND_IN = re.compile(f"[{_STAND_INS}]")

_FENCE = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?(`{3,}+|~{3,}+)[ \t]*+([^`\n]*+)$",
    re.MULTILINE,
)
_LITERAL = re.compile(
    r"""(?=[`\\$<&_:*])(?:
        (?<!`)(?P<ticks>`{1,8}+)(?!`) (?P<code>.+?) (?<!`)(?P=ticks)(?!`)
      | (?P<path>(?:(?<=\b[A-Za-z]):|(?<![\w\\])\\(?=\\\w[\w.$-]*+\\))\\[^\s*`|]*+)
      | \$\$ (?P<display>[^$]++) \$\$
      | \\\( (?P<inline>(?:[^\\]|\\[^()])++) \\\)
      | \\\[ (?=[^\\\]]*?(?:[_^=]|\\\w)) (?P<bracketed>(?:[^\\]|\\[^\[\]])++) \\\]
      | (?<![A-Za-z0-9])\$ (?=[^\s\d]|[^$\n]*?[\\^=])
        (?P<dollars>[^$\n`]++) (?<!\s)\$(?![A-Za-z0-9{(])
      | \\ (?P<escaped>[!-/:-@\[-`{-~\n])
      | < (?P<address>[A-Za-z][\w.+-]*+[:@][^\s<>]++) >
      | (?P<name>__(?:init|main|name|file|all|str|repr|call|dict|class|pycache)__)
      | (?P<times>(?<=\d)\*(?=\d))
      | (?P<entity>&\#?\w{1,32};)
    )""",
    re.VERBOSE,
)
_RULE = re.compile(r"^[ \t>]*+[-|:=*_][-|:=*_ \t]{2,}+$", re.MULTILINE)
_BLOCK_MARKS = re.compile(
    r"^(?:[ \t]*+(?:>|[-*+] (?:\[[ xX]\] )?|#{1,6} ))++| #++$", re.MULTILINE
)
_ROW = re.compile(r"^[ \t]*+\|.*", re.MULTILINE)
_BREAKING_TAG = re.compile(r"<(?:br ?/?|/?details|/?summary)>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:sub|sup|kbd)>", re.IGNORECASE)
_LABEL = r"!?\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]"
_LINK = re.compile(rf"""{_LABEL}\((?:[^()\s]|\([^()\s]*+\))*+(?: "[^"\n]*+")?\)""")
_REFERENCE = re.compile(rf"{_LABEL}\[([^\[\]]*+)\]")
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]++)\]:", re.MULTILINE)


def _between(mark: str, count: int, edge: str = "") -> re.Pattern[str]:
    """Words between two runs of a mark, in one paragraph, with no `edge` outside."""
    run = re.escape(mark * count)
    words = rf"(?:[^{mark}\n]++|\n(?!\n)|(?!{run})[{mark}])++"
    before, after = (rf"(?<!{edge}{run})", rf"(?!{edge})") if edge else ("", "")
    return re.compile(rf"{run}{before}(?![\s{mark}])({words})(?<!\s){run}{after}")


_EMPHASES = [
    _between("*", 2),
    _between("*", 1),
    _between("~", 2),
    _between("_", 2, edge=r"[^\W_]"),
    _between("_", 1, edge=r"\w"),
]
_UNCLOSED_BOLD = re.compile(r"\*\*(?<![A-Za-z0-9*]\*\*)(?=\w[^*\n]*+\Z)")

_JSON_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.)*+)"?|[{}\[\]]|`{3,}\w*')
_JSON_ESCAPES = re.compile(r'(?:\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})++')


def shown_text(parts: Iterable[tuple[str, str]]) -> str:
    """From each part's kind and text. Reasoning and tool calls are left out."""
    readers = {"text": _markdown_words, "data": _json_words}
    shown = (readers[kind](text) for kind, text in parts if kind in readers)
    return " ".join(storable(" ".join(shown)).split())


def _json_words(text: str) -> str:
    """Names and values, even of JSON that is cut short or malformed."""
    return _JSON_TOKEN.sub(lambda token: _unescaped(token[1] or ""), text)


def _unescaped(string: str) -> str:
    return _JSON_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), string)


def _markdown_words(text: str) -> str:
    text = text.replace("\r\n", "\n")
    defined = {label.lower() for label in _DEFINITION.findall(text)}
    return " ".join(
        stretch if is_code else _prose_words(stretch, defined)
        for stretch, is_code in _split_at_fences(text)
    )


def _split_at_fences(text: str) -> Iterator[tuple[str, bool]]:
    """Each stretch, and whether it is code. A fence of markdown may hold others."""
    start, opener, holds_fences, is_nested = 0, "", False, False
    for fence in _FENCE.finditer(text):
        marks, language = fence[1], fence[2].strip()
        if not opener:
            yield text[start : fence.start()], False
            start, opener = fence.end(), marks
            holds_fences = language.lower() in ("markdown", "md")
        elif not marks.startswith(opener):
            continue
        elif language or is_nested:
            is_nested = holds_fences and bool(language)
        else:
            yield text[start : fence.start()], True
            start, opener = fence.end(), ""
    yield text[start:], bool(opener)


def _prose_words(text: str, defined: set[str]) -> str:
    def label_if_defined(reference: re.Match[str]) -> str:
        name = (reference[2] or reference[1]).lower()
        return reference[1] if name in defined and not name.isdigit() else reference[0]

    text = _LITERAL.sub(_protected, text)
    text = _BLOCK_MARKS.sub("", _RULE.sub("", text))
    text = _ROW.sub(lambda row: row[0].replace("|", " "), text)
    text = _INLINE_TAG.sub("", _BREAKING_TAG.sub(" ", text))
    text = _LINK.sub(r"\1", _LINK.sub(r"\1", text))  # a label may be an image
    if defined:
        text = _REFERENCE.sub(label_if_defined, text)
    for emphasis in _EMPHASES:
        text = emphasis.sub(r"\1", text)
    text = _UNCLOSED_BOLD.sub("", text)  # as in an answer that was stopped
    return _STAND_IN.sub(lambda found: _MARKUP[_STAND_INS.index(found[0])], text)


def _protected(literal: re.Match[str]) -> str:
    text = literal[literal.lastgroup or 0]
    is_entity = text.startswith("&#") or text[1:] in html.entities.html5
    if literal.lastgroup == "entity" and is_entity:
        text = html.unescape(text)
    return text.translate(_PROTECT)
