"""Streams that pass through Django's middleware, yet hold no thread or connection.

A StreamingHttpResponse keeps both for as long as it is open. So a view only
authorises the stream and hands it off, and it runs here once Django has returned.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Any

from django.http import HttpRequest, HttpResponse

Event = Mapping[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
Asgi = Callable[..., Awaitable[None]]
Body = AsyncGenerator[bytes, None]

_SLOT = "holdfast.stream"


def hand_off(request: HttpRequest, body: Body) -> HttpResponse:
    """Return this from a view, to answer with `body` as server-sent events."""
    request.scope[_SLOT].append(body)  # type: ignore[attr-defined]
    return HttpResponse(
        content_type="text/event-stream; charset=utf-8",
        headers={"Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no"},
    )


class HandOff:
    def __init__(self, django: Asgi) -> None:
        self._django = django

    async def __call__(
        self, scope: dict[str, Any], receive: Receive, send: Send
    ) -> None:
        slot: list[Body] = []
        start: Event | None = None
        gone = False

        async def watch() -> Event:
            nonlocal gone
            event = await receive()
            gone |= event["type"] == "http.disconnect"
            return event

        async def hold_back(event: Event) -> None:
            nonlocal start
            if slot and event.get("status") == 200:
                start = event
            elif start is None:
                await send(event)

        await self._django({**scope, _SLOT: slot}, watch, hold_back)
        if start and not gone:
            async with asyncio.TaskGroup() as tasks:
                stream = tasks.create_task(_stream(start, slot[0], send))
                # A disconnect comes when the client leaves, or when we finish.
                while not gone:
                    await watch()
                stream.cancel()


async def _stream(start: Event, body: Body, send: Send) -> None:
    headers = [(n, v) for n, v in start["headers"] if n.lower() != b"content-length"]
    await send({**start, "headers": headers})
    async with aclosing(body):
        async for record in body:
            await send(
                {"type": "http.response.body", "body": record, "more_body": True}
            )
    await send({"type": "http.response.body"})
