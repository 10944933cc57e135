"""One running answer, from its calls to its ending. It goes on with no reader."""

import asyncio
import json
import time
from dataclasses import replace
from functools import partial

from django.conf import settings

from chatapp import limits
from chatapp.chat import prompts
from chatapp.chat.calls import Verdict
from chatapp.chat.models import Message
from chatapp.live import metrics, pictures, rounds
from chatapp.live.admission import Order
from chatapp.live.database import Database, log_failure
from chatapp.live.equipment import equipment_for
from chatapp.live.outbox import Outbox
from streaming.clock import Clock, reading_clock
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


class Runner:
    def __init__(
        self, order: Order, outbox: Outbox, database: Database, clock: Clock
    ) -> None:
        self._answer_id = outbox.answer_id
        self._offer, self._owner_id, self._given_prompt = order
        self._outbox = outbox
        self._database = database
        self._asked_at: float | None = None
        self._cancelled_for: Reason | None = None
        self._generation: Generation | None = None
        self._to_check: list[Content] = []
        self._verdicts: list[Verdict] = []  # on its calls, saved with its ending
        # A task of its own, since only this part can be cancelled, and not the ending.
        self._answering = asyncio.create_task(self._answer(clock))

    def cancel(self, reason: Reason) -> None:
        # Only once: a second cancellation would interrupt the closing of the socket.
        if self._cancelled_for is None:
            self._cancelled_for = reason
            self._answering.cancel()

    async def finish(self) -> int | None:
        """Ends the answer once all of it is saved. Gives the next round, if any."""
        await asyncio.wait([self._answering])
        await self._outbox.wait_until_empty()
        try:
            await self._remember_refusals()
            return await self._database.run_with_retry(
                rounds.finish_round, self._answer_id, self._outcome(), self._verdicts
            )
        except Exception as error:  # its lease lapses, and a sweep ends it
            log_failure(self._answer_id, error)
            return None

    async def _remember_refusals(self) -> None:
        if self._generation and any(learned := self._generation.lessons()):
            await self._database.run_with_retry(
                prompts.remember, self._answer_id, self._offer, *learned
            )

    async def _answer(self, clock: Clock) -> Outcome:
        reading_clock.set(clock)
        answer_id, offer, database = self._answer_id, self._offer, self._database
        try:
            prompt = self._given_prompt or await self._prompt_from_chat()
        except Message.DoesNotExist:  # the chat was deleted meanwhile
            return Outcome(Reason.STORAGE_ERROR)
        if reason := await database.run_with_retry(
            rounds.check_budget, answer_id, offer, prompt
        ):
            return Outcome(reason)

        self._asked_at = time.monotonic()
        self._generation = Generation(
            offer.provider,
            prompt,
            settings.TUNING,
            self._emit,
            double_escaped=offer.is_double_escaped,
            keep_picture=partial(pictures.keep, database, answer_id, self._owner_id),
        )
        outcome = await self._generation.run()
        if outcome.reason is None and not prompt.is_verbatim:
            return replace(outcome, reason=await self._check(self._generation.prompt))
        return outcome

    async def _prompt_from_chat(self) -> Prompt:
        """It holds the results of any calls that are due, so they run first."""
        answer_id, offer, database = self._answer_id, self._offer, self._database
        equipment = await equipment_for(database, answer_id, offer)
        await rounds.run_due_calls(database, answer_id, equipment.by_name)
        return await database.run_with_retry(
            prompts.prompt_for, answer_id, offer, equipment
        )

    async def _check(self, prompt: Prompt) -> Reason | None:
        content = fold(self._to_check)
        if made := [part for part in content if isinstance(part, ToolCall)]:
            if prompt.rounds >= limits.TOOL_ROUNDS:
                return Reason.TOO_MANY_ROUNDS
            tools = {tool.name: tool for tool in prompt.tools}
            self._verdicts = await rounds.classify_calls(made, tools, self._owner_id)
        elif prompt.schema is not None:
            schema, value = json.dumps(prompt.schema), text_of(content)
            if problem := await problem_with_value(schema, value, owner=self._owner_id):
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
        usage = self._generation.meter.usage if self._generation else None
        if self._answering.cancelled():
            outcome = Outcome(self._cancelled_for or Reason.SERVER_ERROR, usage=usage)
        elif error := self._answering.exception():
            log_failure(self._answer_id, error)
            outcome = Outcome(Reason.SERVER_ERROR, type(error).__name__, usage)
        else:
            outcome = self._answering.result()
        if self._outbox.is_discarded:
            return replace(outcome, reason=Reason.STORAGE_ERROR)
        return outcome
