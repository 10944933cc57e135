"""anydoc's part of the work, and the words that every family adds to it."""

import re
from collections.abc import Iterable, Sequence

import anydoc

from chatapp.attachments.results import Caveat, Gap, Page, Reading
from streaming.documents import Unit

# Put at the start of each slide, since anydoc runs them together. It has no markup.
SLIDE_MARK = "HOLDFAST6d1c0e5bSLIDE"
_MARK_LINE = re.compile(rf"^.*{SLIDE_MARK}.*$", re.MULTILINE)
_ANCHOR = re.compile(r'<a id="[^"]*"></a>\n*')


def markdown_of(data: bytes, kind: anydoc.Format) -> str:
    return _ANCHOR.sub("", anydoc.to_markdown_bytes(data, kind))


def convert(data: bytes, kind: anydoc.Format) -> tuple[str, list[Caveat]]:
    text = markdown_of(data, kind)
    return text, pictures(len(anydoc.to_document(data, kind).assets))


def pictures(count: int) -> list[Caveat]:
    return [Caveat(Gap.PICTURES, str(count))] if count else []


def hidden_sheets(names: Sequence[str]) -> list[Caveat]:
    return [Caveat(Gap.HIDDEN_SHEETS, ", ".join(names))] if names else []


def slides_in(marked: str) -> list[str]:
    before, *slides = _MARK_LINE.split(marked)
    return [before + "".join(slides[:1]), *slides[1:]]


def as_slides(slides: Iterable[str], caveats: Sequence[Caveat]) -> Reading:
    return Reading([Page(text.strip()) for text in slides], caveats, Unit.SLIDE)


def with_sheet_name(text: str, shown_sheets: Sequence[str]) -> str:
    """anydoc names sheets only where there are several."""
    is_unnamed = len(shown_sheets) == 1 and text.startswith("|")
    return f"## {shown_sheets[0]}\n\n{text}" if is_unnamed else text


def comment(words: str, *, author: str | None = "", subject: str = "") -> str:
    parts = ["Comment", author and f"by {author}", subject and f"on {subject}"]
    return f"{' '.join(filter(None, parts))}: {words}"


def text_boxes(texts: Iterable[str]) -> list[str]:
    return [f"Text box: {text}" for text in dict.fromkeys(texts) if text]


def with_extras(text: str, comments: Iterable[str], margins: Iterable[str] = ()) -> str:
    margins = (f"Page header or footer: {it}" for it in dict.fromkeys(margins) if it)
    extras = [*margins, *comments]
    return "\n\n".join([text.rstrip(), *extras]) if extras else text
