"""Links of every kind and footnote marks, and the plain text around them."""

import re

from markdown_it import rules_inline
from markdown_it.common.utils import normalizeReference
from markdown_it.helpers import parseLinkLabel
from markdown_it.token import Token

from streaming import limits

from .characters import CJK
from .definitions import SOURCE_LABEL
from .scanner import Scanner

# A link ends where Chinese or Japanese goes on with no space.
_URL_CHARACTER = rf"[^\s<>`\"\\|*“”‘’…—{CJK}]"
_URL_START = r"(?<![A-Za-z0-9/.@-])(?:https?://|www\.)"
_EMAIL = r"(?<![A-Za-z0-9_.+/:-])[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}@"
_SPECIAL = r"[\n!$&*<\[\\\]_`~]"
_STOP = re.compile(f"{_SPECIAL}|{_URL_START}")
_STOP_OR_EMAIL = re.compile(f"{_SPECIAL}|{_URL_START}|{_EMAIL}")
# Except deep in a path, as in `/wiki/排序`.
_PATH = rf"/(?:{_URL_CHARACTER}(?:(?<=[/=#])\w++)?)*+"
_URL = re.compile(f"{_URL_START}((?:(?!/){_URL_CHARACTER})*+(?:{_PATH})?)")
_ADDRESS = re.compile(f"{_EMAIL}([A-Za-z0-9.-]*)")
_DOMAIN = re.compile(r"(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}")
_NOTE = re.compile(r"\[\^([^\s\[\]]+)\]")
# What passes for a mark before its note has come: `[^1]`, but not `[^a-z]`.
LIKELY_NOTE = re.compile(r"\[\^(?:\d+|\w{4,})\]")
# Likewise for a link: `[the docs][1]`, but not `[1][2]` or `table[row][column]`.
LIKELY_REFERENCE = re.compile(
    r"(?<![A-Za-z0-9_\])])\[(?=[^\[\]]*?[^\W\d_]{3})([^\[\]]+)\]\[[\w -]*\]"
)
_SOURCE_REFERENCE = re.compile(
    rf"(?<![A-Za-z0-9_\])])\[(?P<label>[^\[\]]+)\]\[(?P<source>{SOURCE_LABEL})\]"
)
# `[1]`, `[1, 2]` or `[1-3]`.
_CITATION = re.compile(rf"\[{SOURCE_LABEL}(?: ?[,;，、–-] ?{SOURCE_LABEL})*+\]")
_BRACKETS = re.compile(r"\[[^\[\]\n]+\]")
_LABELS = re.compile(
    rf"(?:{_BRACKETS.pattern}){{2,{limits.CITATIONS_IN_A_ROW}}}+(?!\()"
)
_CITED = re.compile(rf"\A\[({SOURCE_LABEL})\]\Z|({SOURCE_LABEL})")


def text(state: Scanner, silent: bool) -> bool:
    pattern = _STOP_OR_EMAIL if "@" in state.src else _STOP
    stop = pattern.search(state.src, state.pos, state.posMax)
    end = stop.start() if stop else state.posMax
    if not silent and state.level == 0:
        state.runs.append((state.pos, end))
    if end == state.pos:
        return False
    if not silent:
        state.append_pending(state.src[state.pos : end])
    state.pos = end
    return True


def link(state: Scanner, silent: bool) -> bool:
    """As markdown-it's, which is quadratic in brackets that never close."""
    if state.src[state.pos] != "[" or state.is_swamped:
        return False
    if parseLinkLabel(state, state.pos, True) < 0:
        state.unclosed.add(state.pos)
        return False
    return (
        _named_citations(state, silent)
        or _source_reference(state, silent)
        or rules_inline.link(state, silent)
    )


def _named_citations(state: Scanner, silent: bool) -> bool:
    """`[Smith][Lee]` is two links if both are defined, and not one that hides Lee."""
    if state.definitions is None or silent or state.linkLevel:
        return False
    match = _LABELS.match(state.src, state.pos, state.posMax)
    labels = _BRACKETS.findall(match[0]) if match else []
    names = [normalizeReference(label[1:-1]) for label in labels]
    links = state.definitions.links
    if len(set(names)) < 2 or not all(name in links for name in names):
        return False
    for label, name in zip(labels, names, strict=True):
        _push_link(state, label, {key: links[name][key] for key in ("href", "title")})
    return True


def _source_reference(state: Scanner, silent: bool) -> bool:
    """`[the study][1]` is one link, but `[1][2]` is two citations."""
    if state.definitions is None or _CITATION.match(state.src, state.pos):
        return False
    match = _SOURCE_REFERENCE.match(state.src, state.pos, state.posMax)
    target = match and state.definitions.source(match["source"])
    if not (match and target):
        return False
    if not silent:
        _lead_to(state, state.push_span("a", *match.span("label")), target)
    state.pos = match.end()
    return True


def citation(state: Scanner, silent: bool) -> bool:
    """Link the numbers of sources, and keep every character."""
    if silent or state.linkLevel or state.definitions is None:
        return False
    match = _CITATION.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    text, done = match[0], 0
    for cited in _CITED.finditer(text):
        if target := state.definitions.source(cited[1] or cited[2]):
            state.keep(silent, text[done : cited.start()])
            _push_link(state, cited[0], target)
            done = cited.end()
    return state.keep(silent, text[done:])


def first_address(text: str) -> str | None:
    """Where the first web address in a text leads."""
    match = _URL.search(text)
    if match is None or not match[1][:1].isalnum():
        return None
    url = text[match.start() : match.start(1)] + _without_punctuation(match[1])
    return f"https://{url}" if url.startswith("www.") else url


def _push_link(state: Scanner, label: str, target: dict[str, str]) -> None:
    """Add a link around `label`, which comes next in the source."""
    _lead_to(state, state.push("link_open", "a", 1), target)
    state.keep(False, label)
    state.push("link_close", "a", -1)


def _lead_to(state: Scanner, opener: Token, target: dict[str, str]) -> None:
    opener.attrs = {**target, "href": state.md.normalizeLink(target["href"])}


def bare_link(state: Scanner, silent: bool) -> bool:
    if silent or state.linkLevel or not state.src[state.pos].isalnum():
        return False
    url = _URL.match(state.src, state.pos, state.posMax)
    match = url or _ADDRESS.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if match.end() == state.posMax:
        state.note_undecided(silent)
        if state.is_growing(silent):
            return state.hold()  # half an address leads somewhere else
    rest = _without_punctuation(match[1])
    if not (rest[:1].isalnum() if url else _DOMAIN.fullmatch(rest)):
        return False
    label = state.src[state.pos : match.start(1)] + rest
    scheme = "mailto:" if not url else "https://" if label.startswith("www.") else ""
    _push_link(state, label, {"href": scheme + label})
    return True


def _without_punctuation(url: str) -> str:
    """Drop what ends the sentence, and brackets that the address did not open."""
    extra = {")": url.count(")") - url.count("("), "]": url.count("]") - url.count("[")}
    end = len(url)
    while end and (url[end - 1] in "?!.,:;_~'" or extra.get(url[end - 1], 0) > 0):
        end -= 1
        if url[end] in extra:
            extra[url[end]] -= 1
    return url[:end]


def note_mark(state: Scanner, silent: bool) -> bool:
    match = _NOTE.match(state.src, state.pos, state.posMax)
    if match is None or silent or state.linkLevel:
        return False
    if state.definitions is None:
        known = bool(LIKELY_NOTE.fullmatch(match[0]))
    else:
        known = match[1] in state.definitions.notes
    if known:
        state.push("note", "sup", 0).content = match[1]
        state.pos = match.end()
    return known


def early_reference(state: Scanner, silent: bool) -> bool:
    """A link whose definition is still to come: its label, leading nowhere."""
    if silent or state.level or state.definitions is not None:
        return False
    match = LIKELY_REFERENCE.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    state.push_span("a", *match.span(1))
    state.pos = match.end()
    return True
