"""Streams that pass through Django's middleware, yet hold no thread or connection.

A StreamingHttpResponse keeps both for as long as it is open. So a view only
authorises the stream and hands it off, and it runs here once Django has returned.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse

Event = Mapping[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
Asgi = Callable[..., Awaitable[None]]
# It may yield a whole response as its first item, which is then sent in its place.
Body = AsyncGenerator[bytes | HttpResponse, None]

_SLOT = "holdfast.stream"
_STREAM_HEADERS = {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-cache, no-transform",
    "X-Accel-Buffering": "no",
}


class _Handed(NamedTuple):
    body: Body
    afterwards: Callable[[], None] | None


def hand_off(
    request: HttpRequest, body: Body, afterwards: Callable[[], None] | None = None
) -> HttpResponse:
    """Return this from a view, to answer with `body` as server-sent events.

    `afterwards` is called however the request ends, even if `body` never began.
    """
    request.scope[_SLOT].append(_Handed(body, afterwards))  # type: ignore[attr-defined]
    return HttpResponse(headers=_STREAM_HEADERS)


class HandOff:
    def __init__(self, django: Asgi) -> None:
        self._django = django

    async def __call__(
        self, scope: dict[str, Any], receive: Receive, send: Send
    ) -> None:
        slot: list[_Handed] = []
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

        try:
            await self._django({**scope, _SLOT: slot}, watch, hold_back)
            if start and not gone:
                async with asyncio.TaskGroup() as tasks:
                    stream = tasks.create_task(_stream(start, slot[0].body, send))
                    # A disconnect comes when the client leaves, or when we finish.
                    while not gone:
                        await watch()
                    stream.cancel()
        finally:
            if slot and slot[0].afterwards:
                slot[0].afterwards()


async def _stream(start: Event, body: Body, send: Send) -> None:
    headers = [(n, v) for n, v in start["headers"] if n.lower() != b"content-length"]
    has_begun = False
    async with aclosing(body):
        async for record in body:
            if isinstance(record, HttpResponse):
                await send_whole(record, headers, send)
                return
            if not has_begun:
                has_begun = True
                await send({**start, "headers": headers})
            await send(
                {"type": "http.response.body", "body": record, "more_body": True}
            )
    await send({"type": "http.response.body"})


async def send_whole(
    response: HttpResponse, usual: list[tuple[bytes, bytes]], send: Send
) -> None:
    response["Content-Length"] = len(response.content)
    own = [(name.encode(), value.encode()) for name, value in response.items()]
    headers = [it for it in usual if it[0].decode() not in response] + own
    status = response.status_code
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})
