"""An httpx transport to an ASGI application on another thread's loop.

httpx's own collects a whole response first, so it cannot read a stream.
"""

import asyncio
import queue
from contextvars import Context

import httpx

from tests.support.waiting import PATIENCE


class AsgiTransport(httpx.BaseTransport):
    def __init__(self, application, loop):
        self._application = application
        self._loop = loop

    def handle_request(self, request):
        exchange = _Exchange(request.read(), self._loop)
        running = exchange.run(self._application, _scope(request))
        Context().run(asyncio.run_coroutine_threadsafe, running, self._loop)
        start = exchange.next_event()
        return httpx.Response(
            start["status"], headers=start["headers"], stream=exchange
        )


class _Exchange(httpx.SyncByteStream):
    """One request. Iterating gives the response's body, and closing hangs up."""

    def __init__(self, body, loop):
        self._loop = loop
        self._to_application = asyncio.Queue()
        self._to_application.put_nowait({"type": "http.request", "body": body})
        self._to_client = queue.SimpleQueue()
        self._is_closed = False

    async def run(self, application, scope):
        try:
            await application(scope, self._to_application.get, self._send)
        except Exception as error:
            self._to_client.put(error)

    def next_event(self):
        event = self._to_client.get(timeout=PATIENCE)
        if isinstance(event, Exception):
            raise event
        return event

    def __iter__(self):
        while True:
            event = self.next_event()
            yield event.get("body", b"")
            if not event.get("more_body"):
                return

    def close(self):
        if not self._is_closed and not self._loop.is_closed():
            self._is_closed = True
            hang_up = {"type": "http.disconnect"}
            self._loop.call_soon_threadsafe(self._to_application.put_nowait, hang_up)

    async def _send(self, event):
        self._to_client.put(event)


def _scope(request):
    url = request.url
    return {
        "type": "http",
        "http_version": "1.1",
        "method": request.method,
        "scheme": url.scheme,
        "path": url.path,
        "query_string": url.query,
        "headers": [(name.lower(), value) for name, value in request.headers.raw],
        "client": ("127.0.0.1", 0),
        "server": (url.host, url.port),
    }
