"""Which branch of a chat an address asks for, and which of its messages."""

from bisect import bisect_left
from typing import NamedTuple, Self

from django.http import HttpRequest

from chatapp import limits
from chatapp.web.access import number_in

_SHOWN_ABOVE = limits.MESSAGES_PER_PAGE // 4  # a message in the middle of a branch


class Place(NamedTuple):
    """Each field is a message's id. With none, it is the end of the newest branch."""

    at: int | None = None  # the newest branch through this message
    around: int | None = None  # the message to show, if that is not `at`
    before: int | None = None  # or the messages that lead up to this one
    since: int | None = None  # or this one, and those that follow

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        editing = number_in(request, "edit")
        return cls(
            at=number_in(request, "at") or editing,
            around=number_in(request, "around") or editing,
            before=number_in(request, "before"),
            since=number_in(request, "from"),
        )

    def window(self, path: list[int]) -> list[int]:
        """At most a page of a branch's ids, which ascend."""
        size = limits.MESSAGES_PER_PAGE
        if self.before is not None:
            return path[: bisect_left(path, self.before)][-size:]
        if self.since is not None:
            return path[bisect_left(path, self.since) :][:size]
        wanted = self.around if self.around in path else self.at
        # With its parent, so that a page can tell where another version joins on.
        if wanted not in path or wanted in path[1 - size :]:
            return path[-size:]
        return path[max(0, path.index(wanted) - _SHOWN_ABOVE) :][:size]
