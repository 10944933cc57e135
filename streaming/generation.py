"""One generation: ask a provider, hold it to the deadlines, and say how it ended."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import asdict, dataclass

from streaming import limits
from streaming.clock import reading_clock
from streaming.deadline import Deadline
from streaming.deltas import (
    Content,
    Data,
    Given,
    LeftOut,
    Picture,
    Text,
    ToolCall,
    Trimmed,
    WasReasoning,
)
from streaming.events import Citation, Drawing, Finish, Pause, Receipt, Usage
from streaming.intake import Intake
from streaming.meter import Meter, UsageReport
from streaming.prompt import Prompt
from streaming.providers.base import Provider
from streaming.reasons import Reason, StreamError
from streaming.remedies import Remedy
from streaming.rephrasing import Lessons, Rephrasing
from streaming.sourcing import Sourcing
from streaming.text import storable

# After the finish these cost no words. An error that the provider reports still counts.
_HARMLESS_AFTER_FINISH = {
    Reason.UPSTREAM_CLOSED,
    Reason.TRUNCATED_RECORD,
    Reason.DEADLINE,
}

KeepPicture = Callable[[Drawing], Awaitable[Picture | None]]  # None if it is unreadable


@dataclass(frozen=True)
class Outcome:
    """How an answer ended. With no reason, it is complete."""

    reason: Reason | None = None
    detail: str = ""
    usage: UsageReport | None = None  # None if no model was asked


class Generation:
    """Passes storable content to `emit`, which may raise a StreamError to end it."""

    def __init__(
        self,
        provider: Provider,
        prompt: Prompt,
        tuning: limits.Tuning,
        emit: Callable[[Content], None],
        *,
        double_escaped: bool = False,
        keep_picture: KeepPicture | None = None,
    ) -> None:
        self.meter = Meter()
        self._provider = provider
        self._forms = Rephrasing(prompt)
        self._tuning = tuning
        self._emit = emit
        self._keep_picture = keep_picture
        self._pictures = 0
        self._sourcing = Sourcing(prompt.sources, prompt.earlier_sources)
        self._intake = Intake(
            self._sourcing,
            is_json=prompt.schema is not None,
            double_escaped=double_escaped,
            may_take_back=not prompt.is_verbatim,  # a program has used it already
        )
        self._spoke = False
        self._is_speaking = False  # in reply to the latest request
        self._pause: Pause | None = None
        self._has_answered = False  # with more than reasoning and blanks
        self._finish: Finish | None = None

    @property
    def prompt(self) -> Prompt:
        """The form that is being asked, which after a refusal is not the first."""
        return self._forms.prompt

    async def run(self) -> Outcome:
        """Cancelling this closes the provider's connection at once."""
        try:
            await self._ask_in_time()
        except StreamError as error:
            if self._finish is None or error.reason not in _HARMLESS_AFTER_FINISH:
                detail = storable(error.detail[: limits.ERROR_DETAIL_CHARS])
                return Outcome(error.reason, detail, self.meter.usage)
        if self._finish and self._finish.reason:
            word = storable(self._finish.word or "")
            return Outcome(self._finish.reason, word, self.meter.usage)
        reason = None if self._has_answered else Reason.NO_ANSWER
        return Outcome(reason, usage=self.meter.usage)

    def lessons(self) -> tuple[Lessons, Lessons]:
        """About the model, and about this chat. Only a form that worked teaches."""
        return self._forms.lessons() if self._spoke else (Lessons(), Lessons())

    async def _ask_in_time(self) -> None:
        try:
            async with asyncio.timeout(self._tuning.total_seconds):
                await self._provider.prepare()
                await self._ask_until_it_is_taken()
                await self._go_on_after_pauses()
        except TimeoutError:
            raise StreamError(Reason.DEADLINE, "total deadline") from None
        finally:
            for held in self._intake.flush():
                self._pass_on(held)

    async def _ask_until_it_is_taken(self) -> None:
        """What is in the history must not make a chat unusable from then on."""
        while True:
            try:
                return await self._ask_until_it_speaks()
            except StreamError as error:
                if self._spoke or self._finish or not self._forms.try_after(error):
                    raise

    async def _go_on_after_pauses(self) -> None:
        """A provider that searches by itself may break off a long turn."""
        for _ in range(limits.PAUSES):
            if self._pause is None:
                return
            self._forms.go_on_from(self._pause.blocks)
            self._pause = self._finish = None
            await self._ask_until_it_speaks()

    async def _ask_until_it_speaks(self) -> None:
        """A second answer would differ, so nothing is retried once one has begun."""
        for attempt in range(limits.ATTEMPTS - 1):
            try:
                return await self._ask()
            except StreamError as error:
                wait = error.retry_after
                if self._is_speaking or self._finish or wait is None:
                    raise
                if wait > limits.RETRY_AFTER_SECONDS:
                    raise
            backoff = limits.BACKOFF_SECONDS * 2**attempt * random.uniform(0.75, 1.25)
            await asyncio.sleep(max(wait, backoff))
        return await self._ask()

    async def _ask(self) -> None:
        prompt = self.prompt
        self.meter.asking(prompt)
        self._is_speaking = False
        idle_seconds = self._tuning.idle_seconds
        if clock := reading_clock.get():  # so much of a silence may be our own
            idle_seconds += clock.seconds * limits.CROWDED_REST_TICKS
        try:
            async with (
                Deadline.after(self._tuning.first_token_seconds) as deadline,
                aclosing(self._provider.stream(prompt)) as deltas,
            ):
                # Keep-alives are not deltas, so they move no deadline.
                async for delta in deltas:
                    if isinstance(delta, Usage):
                        self.meter.reported(delta)
                    elif isinstance(delta, Receipt):
                        self.meter.request_id = delta.request_id
                    elif isinstance(delta, Finish):
                        if not (self._finish and self._finish.reason):
                            self._finish = delta
                        deadline.allow(limits.TRAILER_SECONDS)
                    elif isinstance(delta, Pause):
                        self._pause = delta
                    else:
                        if isinstance(delta, Drawing):
                            deadline.allow(self._tuning.total_seconds)  # our own wait
                            delta = await self._kept(delta)
                        self._hear(delta)
                        deadline.allow(idle_seconds)
        except StreamError as error:
            self.meter.request_id = error.request_id or self.meter.request_id
            if not self._is_speaking:
                self.meter.refused()
            raise
        except TimeoutError:
            which = "idle" if self._spoke else "first-token"
            raise StreamError(Reason.DEADLINE, f"{which} deadline") from None
        if self._finish is None:
            raise StreamError(Reason.UPSTREAM_CLOSED, "no finish", retry_after=0)
        if not self._spoke and self._finish.reason in (None, Reason.CONTEXT_OVERFLOW):
            ending, self._finish = self._finish, None  # a refusal in all but its form
            raise StreamError(ending.reason or Reason.NO_ANSWER, ending.word or "")

    async def _kept(self, drawing: Drawing) -> Picture | LeftOut:
        self._pictures += 1
        if self._pictures > limits.ANSWER_PICTURES:
            raise StreamError(Reason.LENGTH, "too many pictures")
        picture = await self._keep_picture(drawing) if self._keep_picture else None
        return picture or LeftOut((Remedy.LOST_PICTURE.value,))

    def _hear(self, delta: Content | Citation) -> None:
        self._is_speaking = True
        if not self._spoke:
            self._spoke = True
            if self.prompt.trimmed:
                self._emit(Trimmed())
            if portions := self.prompt.portions():
                self._emit(Given(tuple(map(asdict, portions))))
            if left_out := self._forms.left_out:
                self._emit(LeftOut(tuple(map(str, left_out))))
            for source in self._sourcing.opening():
                self._emit(source)
        for content in self._intake.feed(delta):
            self.meter.heard(content)
            self._pass_on(content)

    def _pass_on(self, content: Content) -> None:
        if isinstance(content, WasReasoning):
            self._has_answered = False
        elif isinstance(content, ToolCall | Picture) or (
            isinstance(content, Text | Data) and content.text.strip()
        ):
            self._has_answered = True
        self._emit(content)
