"""The page that shows a file as a model gets it, a stretch at a time."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from chatapp import limits
from chatapp.attachments.models import Attachment, Passage
from chatapp.attachments.wording import describe_pages
from chatapp.chat.models import Message
from chatapp.web.access import number_in
from chatapp.web.given import portions_of
from streaming.ranges import Ranges

_TEMPLATE = "dialogs/file_text.html"


class ShownPage(NamedTuple):
    number: int
    label: str
    pieces: list[tuple[str, bool]]  # text, and whether the answer was given it
    is_scan: bool = False


def show(
    request: HttpRequest,
    file: Attachment | None,
    answers: QuerySet[Message],
    back: str = "",
) -> HttpResponse:
    """From the query's `page`, and marking what its `answer` was given.

    `back` is the page that it was opened from, if that has no dialogs.
    """
    if file is None:
        return render(request, _TEMPLATE, status=403)
    first = min(number_in(request, "page") or 1, file.page_count)
    onward = file.passages.defer("terms").filter(page__gte=first)
    passages = list(onward[: limits.PASSAGES_PER_VIEW + 1])
    later = None
    if len(passages) > limits.PASSAGES_PER_VIEW:
        later = max(passages[-1].page, first + 1)
        passages = list(onward.filter(page__lt=later))
    answer = answers.filter(id=number_in(request, "answer") or 0).first()
    marked = _given_in_part(answer, file)
    context = {
        "file": file,
        "back": back,
        "address": request.path.removesuffix("text/"),
        "pages": _tiles(file) if file.is_image else _pages(file, passages, marked),
        "is_marked": bool(marked),
        "earlier": _start_before(file, passages[0]) if passages and first > 1 else None,
        "later": later if later and later <= file.page_count else None,
    }
    return render(request, _TEMPLATE, context)


def _given_in_part(answer: Message | None, file: Attachment) -> Ranges:
    portions = portions_of(answer) if answer else []
    own = (it for it in portions if it.id == str(file.id) and it.missing)
    return next((portion.passages for portion in own), ())


def _pages(
    file: Attachment, passages: list[Passage], marked: Ranges
) -> Iterator[ShownPage]:
    for number, group in groupby(passages, key=lambda passage: passage.page):
        own = list(group)
        pieces = [(p.text, any(a <= p.number <= b for a, b in marked)) for p in own]
        label = describe_pages(file.unit, [[number, number]])
        yield ShownPage(number, label, pieces, own[0].is_scan)


def _tiles(image: Attachment) -> Iterator[ShownPage]:
    for number in image.pictured:
        yield ShownPage(number, describe_pages(image.unit, [[number, number]]), [])


def _start_before(file: Attachment, passage: Passage) -> int:
    number = max(0, passage.number - limits.PASSAGES_PER_VIEW // 2)
    return file.passages.values_list("page", flat=True).get(number=number)
