"""One running answer. It goes on whether or not anybody reads it."""

import asyncio
import logging
import time

from django.conf import settings

from chatapp.live import metrics
from chatapp.live.outbox import Outbox
from streaming.deltas import Content
from streaming.generation import Generation, Outcome
from streaming.prompt import Prompt
from streaming.providers.base import Provider
from streaming.reasons import Reason

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, provider: Provider, prompt: Prompt, outbox: Outbox) -> None:
        self._outbox = outbox
        self._asked_at: float | None = time.monotonic()
        self._cancelled_for: Reason | None = None
        self._generation = Generation(provider, prompt, settings.TUNING, self._emit)
        self._task = asyncio.create_task(self._generation.run())
        # A callback, since a task that is cancelled before it starts runs no `finally`.
        self._task.add_done_callback(lambda _: outbox.close(self._outcome()))

    def cancel(self, reason: Reason) -> None:
        # Only once: a second cancellation would interrupt the closing of the socket.
        if self._cancelled_for is None:
            self._cancelled_for = reason
            self._task.cancel()

    def _emit(self, delta: Content) -> None:
        if self._asked_at is not None:
            metrics.FIRST_TOKEN.observe(time.monotonic() - self._asked_at)
            self._asked_at = None
        self._outbox.add(delta)

    def _outcome(self) -> Outcome:
        usage = self._generation.usage
        if self._task.cancelled():
            return Outcome(self._cancelled_for or Reason.SERVER_ERROR, usage=usage)
        if error := self._task.exception():
            facts = {"answer_id": self._outbox.answer_id}
            logger.error("answer crashed", exc_info=error, extra=facts)
            return Outcome(Reason.SERVER_ERROR, type(error).__name__, usage)
        return self._task.result()
