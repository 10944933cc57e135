"""What a model can do with files that are too long to give it: search, and read."""

from collections.abc import Iterable, Sequence
from html import unescape
from typing import Any

from chatapp import limits
from chatapp.attachments.finding import find
from chatapp.attachments.models import Attachment, Passage
from chatapp.chat.shelf import Shelf
from streaming import documents
from streaming.tools.base import Quote, Result, ToolError
from streaming.tools.wording import Failure

SEARCH, READ = "search_files", "read_file"

_FILE = {"type": "string", "description": "The file's name."}
_PAGE = {"type": "integer", "minimum": 1, "maximum": 1_000_000}

# Each tool's description, and the schema of its arguments.
DESCRIPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    SEARCH: (
        "Find passages in the user's files. It matches words and not meanings, so use "
        "a few words that the passage would have, in the file's own language.",
        {
            "type": "object",
            "properties": {"query": {"type": "string"}, "file": _FILE},
            "required": ["query"],
        },
    ),
    READ: (
        "Read pages of one of the user's files. Slides and parts count as pages.",
        {
            "type": "object",
            "properties": {"file": _FILE, "first_page": _PAGE, "last_page": _PAGE},
            "required": ["file"],
        },
    ),
}

_NOTHING = "No passage has any of those words."
_GOES_ON = "\n(There was no room for more. Go on from page {}.)"


def run(
    answer_id: int, name: str, arguments: dict[str, Any], most_bytes: int
) -> Result:
    """Access is checked at each call, since a share may be withdrawn between two."""
    shelf = Shelf.of_answer(answer_id)
    return (_search if name == SEARCH else _read)(shelf, arguments, most_bytes)


def _search(shelf: Shelf, arguments: dict[str, Any], most_bytes: int) -> Result:
    name = arguments.get("file")
    files = [_named(shelf, name)] if name else shelf.documents
    by_id = {file.id: file for file in files}
    result = Result("")
    found = find(files, arguments["query"], limits.HITS_PER_SEARCH)
    for passage in _within(found, most_bytes):
        result = _quoting(result, shelf, by_id[passage.attachment_id], [passage])
    return result if found else Result(_NOTHING)


def _read(shelf: Shelf, arguments: dict[str, Any], most_bytes: int) -> Result:
    file = _named(shelf, arguments["file"])
    first = int(arguments.get("first_page", 1))
    last = max(first, int(arguments.get("last_page", file.page_count)))
    if first > file.page_count:
        raise ToolError(Failure.NO_SUCH_PAGE.format(count=file.page_count))
    wanted = file.passages.defer("terms").filter(page__range=(first, last))
    passages = list(wanted[: limits.PASSAGES_PER_VIEW + 1])
    kept = _within(passages[: limits.PASSAGES_PER_VIEW], most_bytes)
    # The first page goes whole in any case, or nothing could reach its end.
    onward = max(passages[len(kept)].page, first + 1) if kept != passages else last + 1
    result = _quoting(Result(""), shelf, file, list(wanted.filter(page__lt=onward)))
    if onward > min(last, file.page_count):
        return result
    return result._replace(text=result.text + _GOES_ON.format(onward))


def _named(shelf: Shelf, name: str) -> Attachment:
    """Models drop a suffix, or copy the name as its tag spells it."""
    names = {shelf.names[file].casefold(): file for file in shelf.documents}
    wanted = unescape(name).strip().casefold()
    alike = [file for known, file in names.items() if known.startswith(wanted)]
    if file := names.get(wanted) or (alike[0] if len(alike) == 1 else None):
        return file
    raise ToolError(Failure.NO_SUCH_FILE.format(name=repr(name)))


def _within(passages: Iterable[Passage], most_bytes: int) -> list[Passage]:
    kept: list[Passage] = []
    for passage in passages:
        most_bytes -= len(passage.text.encode()) + 100  # with its heading and tags
        if kept and most_bytes < 0:
            break
        kept.append(passage)
    return kept


def _quoting(
    result: Result, shelf: Shelf, file: Attachment, passages: Sequence[Passage]
) -> Result:
    """A result holds only text, so it gives no scanned page."""
    document = shelf.document(file, passages)
    plain = [passage._replace(picture=None) for passage in document.passages]
    text = (result.text and f"{result.text}\n\n") + document.opening(is_whole=False)
    quotes = list(result.quotes)
    for passage, piece in zip(
        plain, document.pieces(plain, is_whole=False), strict=True
    ):
        text += piece
        if not passage.is_scan:
            place = passage.number, passage.page, passage.per_page
            quotes.append(Quote(document.id, *place, len(text)))
    return Result(text + documents.CLOSING, quotes=quotes)
