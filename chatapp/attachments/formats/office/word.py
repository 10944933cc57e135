"""A .docx file, with its comments, headers and footers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from chatapp.attachments.formats import File, read_as_is
from chatapp.attachments.formats.office.converting import comment, convert, with_extras
from chatapp.attachments.formats.office.package import (
    Package,
    attribute,
    each,
    local_name,
    words_in,
)
from chatapp.attachments.formats.office.word_runs import spelled_out
from chatapp.attachments.results import Caveat, Gap, Reading

_QUOTE_CHARS = 200


def read(package: Package) -> Reading:
    notes = (
        package.related(package.main, k).values() for k in ("footnotes", "endnotes")
    )
    parts = {
        name: spelled_out(package.read(name)) for name in chain([package.main], *notes)
    }
    text, caveats = convert(package.replacing(parts), "docx")
    for name in package.related(package.main, "aFChunk").values():
        text += "\n\n" + _imported(File(name, package.read(name)), caveats)
    margins = (
        words_in(package.xml(name))
        for kind in ("header", "footer")
        for name in package.related(package.main, kind).values()
    )
    return Reading.of_text(with_extras(text, _comments(package), margins), caveats)


def _imported(chunk: File, caveats: list[Caveat]) -> str:
    """Generated reports often hold their body as a page, for Word to convert."""
    reading = read_as_is(chunk._replace(name="body.doc"))
    if not isinstance(reading, Reading):
        caveats.append(Caveat(Gap.ENCLOSURES, chunk.name))
        return ""
    caveats += reading.caveats
    return "\n\n".join(page.text for page in reading.pages)


def _comments(package: Package) -> Iterator[str]:
    for name in package.related(package.main, "comments").values():
        subjects = _subjects(package)
        for note in each(package.xml(name), "comment"):
            quote = subjects[attribute(note, "id")][:_QUOTE_CHARS].strip()
            author = attribute(note, "author")
            yield comment(words_in(note), author=author, subject=quote and f"“{quote}”")


def _subjects(package: Package) -> dict[str, str]:
    """What each comment is about: the words that it marks, or else its paragraph."""
    subjects: dict[str, str] = defaultdict(str)
    open_ids: set[str] = set()
    paragraph = None
    for element in package.xml(package.main).iter():
        match local_name(element):
            case "p":
                paragraph = element
            case "commentRangeStart":
                open_ids.add(attribute(element, "id"))
            case "commentRangeEnd":
                open_ids.discard(attribute(element, "id"))
            case "t":
                for id_ in open_ids:
                    subjects[id_] += element.text or ""
            case "commentReference" if paragraph is not None:
                id_ = attribute(element, "id")
                subjects[id_] = subjects[id_] or words_in(paragraph)
    return subjects
