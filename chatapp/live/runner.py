"""One running answer. It goes on whether or not anybody reads it."""

import asyncio
import json
import logging
import time
from dataclasses import replace

from django.conf import settings

from chatapp.catalog.offers import Offer
from chatapp.chat.models import Message
from chatapp.chat.prompts import prompt_for
from chatapp.live import metrics, rounds
from chatapp.live.outbox import Outbox
from chatapp.live.threads import database
from streaming import limits
from streaming.deltas import (
    Content,
    Data,
    Problem,
    ToolCall,
    WasReasoning,
    fold,
    text_of,
)
from streaming.generation import Generation, Outcome
from streaming.prompt import Prompt
from streaming.reasons import Reason
from streaming.structured.validation import problem_with_value

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, offer: Offer, outbox: Outbox) -> None:
        self.offer = offer
        self._outbox = outbox
        self._asked_at: float | None = None
        self._cancelled_for: Reason | None = None
        self._generation: Generation | None = None
        self._to_check: list[Content] = []
        self._task = asyncio.create_task(self._run(outbox.answer_id))
        # A callback, since a task that is cancelled before it starts runs no `finally`.
        self._task.add_done_callback(lambda _: outbox.close(self._outcome()))

    def cancel(self, reason: Reason) -> None:
        # Only once: a second cancellation would interrupt the closing of the socket.
        if self._cancelled_for is None:
            self._cancelled_for = reason
            self._task.cancel()

    async def _run(self, answer_id: int) -> Outcome:
        offer = self.offer
        try:
            tools = await rounds.tools_for(answer_id, offer)
            await rounds.run_due_calls(answer_id, tools)
            prompt = await database.insist(
                prompt_for, answer_id, offer, [*tools.values()]
            )
        except Message.DoesNotExist:  # the chat was deleted meanwhile
            return Outcome(Reason.STORAGE_ERROR)
        if reason := await database.insist(
            rounds.clear_to_ask, answer_id, offer, prompt
        ):
            return Outcome(reason)

        self._asked_at = time.monotonic()
        self._generation = Generation(
            offer.provider,
            prompt,
            settings.TUNING,
            self._emit,
            double_escaped=offer.is_double_escaped,
        )
        outcome = await self._generation.run()
        if outcome.reason is None:
            return replace(outcome, reason=await self._check(prompt))
        return outcome

    async def _check(self, prompt: Prompt) -> Reason | None:
        content = fold(self._to_check)
        if made := [part for part in content if isinstance(part, ToolCall)]:
            if prompt.rounds >= limits.TOOL_ROUNDS:
                return Reason.TOO_MANY_ROUNDS
            tools = {tool.name: tool for tool in prompt.tools}
            self._outbox.verdicts = await rounds.judge(made, tools)
        elif prompt.schema is not None:
            schema = json.dumps(prompt.schema)
            if problem := await problem_with_value(schema, text_of(content)):
                self._outbox.add(Problem(problem))
                return Reason.INVALID_OUTPUT
        return None

    def _emit(self, delta: Content) -> None:
        if self._asked_at is not None:
            metrics.FIRST_TOKEN.observe(time.monotonic() - self._asked_at)
            self._asked_at = None
        if isinstance(delta, Data | ToolCall | WasReasoning):
            self._to_check.append(delta)
        self._outbox.add(delta)

    def _outcome(self) -> Outcome:
        reading = self._generation.meter.reading if self._generation else None
        if self._task.cancelled():
            return Outcome(self._cancelled_for or Reason.SERVER_ERROR, reading=reading)
        if error := self._task.exception():
            facts = {"answer_id": self._outbox.answer_id}
            logger.error("answer crashed", exc_info=error, extra=facts)
            return Outcome(Reason.SERVER_ERROR, type(error).__name__, reading)
        return self._task.result()
