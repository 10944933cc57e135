"""The views that readers were last at, so that a step parses only what is new."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field

from streaming import limits
from streaming.answer_view import AnswerView


def _few_views() -> deque[AnswerView]:
    return deque(maxlen=limits.RECENT_VIEWS)


@dataclass
class _Views:
    used_at: float = 0
    of_steps: deque[AnswerView] = field(default_factory=_few_views)
    # Kept apart, since many steps may pass before a page has opened its stream.
    of_pages: deque[AnswerView] = field(default_factory=_few_views)
    chars: int = 0


class ViewCache:
    """Any view may be dropped at any time: the log can always make it again."""

    def __init__(self) -> None:
        self._answers: dict[int, _Views] = {}  # the least recently used first
        self._chars = 0
        self._lock = threading.Lock()

    def latest(self, answer_id: int, cursor: int, *, is_plain: bool) -> AnswerView:
        """The view at this cursor, or the nearest before it, if only an empty one."""
        nearest = AnswerView(is_plain=is_plain)
        with self._lock:
            if views := self._answers.get(answer_id):
                for view in (*views.of_pages, *views.of_steps):
                    if (
                        nearest.cursor <= view.cursor <= cursor
                        and view.is_plain == is_plain
                    ):
                        nearest = view
        return nearest

    def keep(self, answer_id: int, view: AnswerView, *, of_page: bool = False) -> None:
        with self._lock:
            views = self._answers.pop(answer_id, None) or _Views()
            self._answers[answer_id] = views
            views.used_at = time.monotonic()
            (views.of_pages if of_page else views.of_steps).append(view)
            grown = max(0, view.chars - views.chars)
            views.chars += grown
            self._chars += grown
            self._drop_idle()
            self._drop_longest()

    def clear(self) -> None:
        with self._lock:
            self._answers, self._chars = {}, 0

    def _drop_idle(self) -> None:
        long_ago = time.monotonic() - limits.IDLE_VIEW_SECONDS
        while self._answers:
            answer_id, oldest = next(iter(self._answers.items()))
            if oldest.used_at > long_ago:
                return
            self._drop(answer_id)

    def _drop_longest(self) -> None:
        """Not the least recent: answers take turns, so that one is needed next."""
        while self._chars > limits.VIEW_CHARS:
            self._drop(max(self._answers, key=lambda id_: self._answers[id_].chars))

    def _drop(self, answer_id: int) -> None:
        self._chars -= self._answers.pop(answer_id).chars
