"""What an answer says about the files that it was given, and those that it was not."""

from collections.abc import Iterator
from typing import NamedTuple

from django.utils.translation import gettext, ngettext

from chatapp.attachments.wording import describe_pages
from chatapp.chat.models import Message, Role
from streaming import codec, ranges
from streaming.deltas import Given
from streaming.documents import Unit
from streaming.portions import Portion

_SAID_SINGLY = 3  # of the files that it got nothing of; more are only counted


class Link(NamedTuple):
    label: str
    page: int


class FileRow(NamedTuple):
    portion: Portion
    links: list[Link]


class GivenFiles:
    def __init__(self, answer: Message) -> None:
        self._portions = portions_of(answer)

    def __bool__(self) -> bool:
        return bool(self._portions)

    @property
    def rows(self) -> list[FileRow]:
        """Those that it got anything of come first."""
        portions = sorted(self._portions, key=lambda portion: not portion.pages)
        return [FileRow(portion, list(_links(portion))) for portion in portions]

    @property
    def summary(self) -> str:
        count = sum(bool(portion.pages) for portion in self._portions)
        return ngettext("Given %d file", "Given %d files", count) % count

    @property
    def shortfalls(self) -> list[str]:
        """One sentence for each, and then whether the model could have got more."""
        short = [portion for portion in self._portions if portion.missing]
        absent = [portion for portion in short if not (portion.pages or portion.unseen)]
        sentences = []
        if len(absent) > _SAID_SINGLY:
            short = [portion for portion in short if portion not in absent]
            counted = gettext(
                "The model got nothing of %d files, which are listed below."
            )
            sentences.append(counted % len(absent))
        sentences[:0] = (line for portion in short for line in _shortfalls(portion))
        if any(it.searchable and it.missing != it.unseen for it in self._portions):
            sentences.append(
                gettext("It could search and read the text that did not fit.")
            )
        return sentences


def portions_of(answer: Message) -> list[Portion]:
    """Over all its rounds of calls, since a later one may have lacked room for some."""
    portions = _own_portions(answer)
    earlier = answer.parent if portions else None
    while earlier and earlier.role == Role.ASSISTANT and not earlier.reason:
        before = {portion.id: portion for portion in _own_portions(earlier)}
        portions = [
            it.after(before[it.id]) if it.id in before else it for it in portions
        ]
        earlier = earlier.parent
    return portions


def _own_portions(answer: Message) -> list[Portion]:
    """An answer has no parts until it has ended."""
    stored = (part for part in answer.parts if part.get("kind") == Given.kind)
    given = (part for part in map(codec.decode, stored) if isinstance(part, Given))
    return [Portion.from_stored(file) for part in given for file in part.files]


def _links(portion: Portion) -> Iterator[Link]:
    if portion.missing or portion.unit in (Unit.PAGE, Unit.SLIDE):
        for span in portion.pages:
            yield Link(describe_pages(portion.unit, [span]), span[0])


def _shortfalls(portion: Portion) -> Iterator[str]:
    if not (portion.pages or portion.unseen):
        yield gettext("The model got nothing of %s.") % portion.name
        return
    missing, got, unseen = map(
        ranges.numbers, (portion.missing, portion.pages, portion.unseen)
    )
    for sentence, pages in (
        (
            gettext("The model did not get %(pages)s of %(name)s."),
            missing - got - unseen,
        ),
        (gettext("The model got only some of %(pages)s of %(name)s."), missing & got),
        (gettext("The model could not see scanned %(pages)s of %(name)s."), unseen),
    ):
        if pages:
            described = describe_pages(portion.unit, ranges.of(pages))
            yield sentence % {"pages": described, "name": portion.name}
