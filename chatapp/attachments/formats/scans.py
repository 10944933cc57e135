"""Pages that go to the model as pictures. A file may have only so many."""

from collections.abc import Callable

from chatapp import limits
from chatapp.attachments.results import Caveat, Gap
from streaming import ranges


class Scans:
    def __init__(self) -> None:
        self._drawn: list[int] = []
        self._unread: list[int] = []

    def add(self, page: int, draw: Callable[[], bytes]) -> bytes:
        """Its picture, or nothing once there are too many."""
        if len(self._drawn) < limits.PICTURES_PER_FILE:
            self._drawn.append(page)
            return draw()
        self._unread.append(page)
        return b""

    def caveats(self) -> list[Caveat]:
        return [
            *on_pages(Gap.SCANS, self._drawn),
            *on_pages(Gap.UNREAD_SCANS, self._unread),
        ]


def on_pages(gap: Gap, pages: list[int]) -> list[Caveat]:
    return [Caveat(gap, ranges.written(ranges.of(pages)))] if pages else []
