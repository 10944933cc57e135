"""Bringing an answer to a program, as a stream or whole. It holds no thread."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, replace

from django.conf import settings
from django.http import HttpResponse

from chatapp import limits
from chatapp.api import errors
from chatapp.api.asked import Json
from chatapp.api.endings import Standing, standing_of
from chatapp.api.errors import ApiError
from chatapp.api.models import ApiRequest
from chatapp.api.pictures import with_pictures
from chatapp.api.replies.base import Reply, to_json
from chatapp.chat.log import UnreadableError
from chatapp.live import delta_feed
from chatapp.live.handoff import Body
from chatapp.live.reader import Readers, Ticket
from streaming import sse
from streaming.deltas import Picture, text_of
from streaming.reasons import Reason
from streaming.stretch import Ending, Stretch

_PRUNED = "unknown_cursor"


def json_response(body: Json) -> HttpResponse:
    return HttpResponse(to_json(body), content_type="application/json")


@dataclass(frozen=True)
class Delivery:
    readers: Readers
    ticket: Ticket
    request: ApiRequest
    reply: Reply
    is_resumed: bool = False  # so its events must have the numbers that they had
    can_rejoin: bool = False  # the same request, repeated, gets the same answer

    async def whole(self) -> Body:
        try:
            async with aclosing(self._stretches()) as stretches:
                async for _ in stretches:
                    pass
            standing = await self._standing()
        except UnreadableError as error:
            yield self._lost(error).as_response()
        else:
            yield self._refusal(standing) or json_response(self.reply.whole(standing))

    async def streamed(self, status_seconds: float) -> Body:
        """It waits that long for a first word, so that a refusal can be its status."""
        has_begun = False
        try:
            async with aclosing(self._stream(status_seconds)) as records:
                async for record in records:
                    has_begun = True
                    yield record
        except UnreadableError as cause:
            error = self._lost(cause)
            yield (
                self.reply.breaking_off(error).encode()
                if has_begun
                else error.as_response()
            )

    async def _stream(self, status_seconds: float) -> Body:
        async with aclosing(self._stretches()) as stretches:
            first = await _first_news(stretches, status_seconds)
            is_wordless = status_seconds and first.ending and not first.chunks
            if is_wordless and (refusal := self._refusal(await self._standing())):
                yield refusal
                return
            opening = "".join(self.reply.opening()).encode()
            yield opening + await self._records(first) or sse.HEARTBEAT
            spoke_at = time.monotonic()
            async for stretch in stretches:
                records = await self._records(stretch)
                silence = time.monotonic() - spoke_at
                if records or silence >= settings.TUNING.heartbeat_seconds:
                    yield records or sse.HEARTBEAT
                    spoke_at = time.monotonic()

    async def _stretches(self) -> AsyncGenerator[Stretch, None]:
        """Once the log has been pruned, an answer's parts stand in for its chunks."""
        answer_id, cursor = self.request.answer_id, 0
        feed = delta_feed.stretches(self.readers, answer_id, self.ticket)
        try:
            async with aclosing(feed):
                async for stretch in feed:
                    cursor = stretch.cursor
                    yield stretch
        except UnreadableError as error:
            if error.cause != _PRUNED or cursor or self.is_resumed:
                raise
            status, reason, content, *_ = await self._standing()
            yield Stretch(answer_id, 0, content, Ending(status, reason))

    async def _records(self, stretch: Stretch) -> bytes:
        """All is read first, so that an error can take no event with it."""
        chunks = stretch.chunks
        if any(isinstance(chunk, Picture) for chunk in chunks):
            chunks = await self.readers.database.run_with_retry(with_pictures, chunks)
        standing = await self._standing() if stretch.ending else None
        records = [record for chunk in chunks for record in self.reply.add(chunk)]
        records += self.reply.closing(standing) if standing else ()
        return "".join(records).encode()

    async def _standing(self) -> Standing:
        database = self.readers.database
        return await database.run_with_retry(standing_of, self.request.answer_id)

    def _refusal(self, standing: Standing) -> HttpResponse | None:
        """Asking again would pay again, unless the provider was only busy."""
        if standing.error is None:
            return None
        is_busy = standing.reason == Reason.RATE_LIMITED and not standing.content
        return replace(
            standing.error,
            may_retry=is_busy and not self.can_rejoin,
            more={"id": self.request.public_id, "text": text_of(standing.content)},
        ).as_response()

    def _lost(self, error: UnreadableError) -> ApiError:
        match error.cause:
            case "ticket":
                message = (
                    "The key has been revoked, or its account shut out of the API."
                )
                return replace(errors.bad_key(), message=message)
            case "deleted":
                return errors.no_response(self.request.public_id)
            case "crowded":
                message = f"A key may have {limits.API_STREAMS} open requests."
                return self._for_now(429, "rate_limit_exceeded", message)
            case "shutdown":
                message = "This server is shutting down. Ask another for the rest."
                return self._for_now(503, "server_leaving", message)
        message = (
            "This response ended too long ago to be streamed again. "
            "Retrieve it without 'stream', which gives all of it."
        )
        return ApiError(400, "replay_expired", message, "stream")

    def _for_now(self, status: int, code: str, message: str) -> ApiError:
        """The answer has begun, so a repeat must find it, or it would pay again."""
        return replace(
            errors.for_now(status, code, message),
            may_retry=self.is_resumed or self.can_rejoin,
            more={"id": self.request.public_id},
        )


async def _first_news(stretches: AsyncIterator[Stretch], seconds: float) -> Stretch:
    deadline = time.monotonic() + seconds
    while True:
        stretch = await anext(stretches)
        if stretch.cursor or time.monotonic() >= deadline:
            return stretch
