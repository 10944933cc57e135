"""A .docx file, with its comments, headers and footers."""

from collections import defaultdict
from collections.abc import Iterator

from chatapp.attachments.formats.office.converting import comment, convert, with_extras
from chatapp.attachments.formats.office.package import (
    Package,
    attribute,
    each,
    local_name,
    words_in,
)
from chatapp.attachments.results import Reading

_QUOTE_CHARS = 200


def read(package: Package) -> Reading:
    text, caveats = convert(package.data, "docx")
    margins = (
        words_in(package.xml(name))
        for kind in ("header", "footer")
        for name in package.related(package.main, kind).values()
    )
    return Reading.of_text(with_extras(text, _comments(package), margins), caveats)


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
