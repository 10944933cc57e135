"""The daphne adapter: everything that reaches into daphne and Twisted is here.

As it comes, daphne buffers any request body whole and parses it on the event loop,
buffers without limit for a reader that has stalled, and has no lifespan.
"""

import asyncio
import gc
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import daphne.server  # first, since it installs the asyncio reactor
from daphne import http_protocol
from django.conf import settings
from django.http import HttpResponse
from django.urls import reverse
from twisted.internet import reactor as _reactor

from chatapp import disk, full_disk, limits
from chatapp.api import errors as api_errors
from chatapp.live.application import Application
from chatapp.live.lifespan import Lifespan
from streaming import limits as stream_limits
from streaming.limits import MIB

reactor: Any = _reactor

_API = b"/v1/"
_TOO_LARGE = (
    f"A request may be at most {limits.REQUEST_BYTES // MIB} MiB, "
    f"and a file {limits.FILE_BYTES // MIB} MiB.\n"
)


def _too_large(path: bytes) -> HttpResponse:
    if path.startswith(_API):
        return api_errors.too_large().as_response()
    return HttpResponse(_TOO_LARGE, content_type="text/plain", status=413)


def _as_last_response(response: HttpResponse) -> bytes:
    response["Content-Length"] = len(response.content)
    response["Connection"] = "close"
    status = f"HTTP/1.1 {response.status_code} {response.reason_phrase}\r\n"
    return status.encode() + response.serialize()


def _room_for(path: bytes) -> int:
    if path.startswith(_API):
        return limits.API_REQUEST_BYTES
    is_upload = path == reverse("upload").encode()
    return limits.UPLOAD_BYTES if is_upload else limits.REQUEST_BYTES


class Request(http_protocol.WebRequest):  # type: ignore[misc]
    """A request with a bounded body, and the push producer of its own response."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Twisted would parse a form's body on the event loop, and nothing uses that.
        self._parsePOSTFormSubmission = False
        self._room = 0
        self._refused = False
        self._writable = asyncio.Event()
        self._writable.set()
        self.transport.setTcpNoDelay(True)  # a patch is small, and must not wait

    def gotLength(self, length: int | None) -> None:
        # Twisted tells a request its path only after the body.
        self._room = _room_for(self.channel._path)
        super().gotLength(0)  # in memory, for a body that is refused
        if (length or 0) > self._room:
            self._refuse(_too_large(self.channel._path))
            return
        with self._minding_the_disk():
            super().gotLength(length)

    def handleContentChunk(self, data: bytes) -> None:
        if self._refused:
            return
        self._room -= len(data)
        if self._room < 0:
            self._refuse(_too_large(self.channel._path))
            return
        with self._minding_the_disk():
            super().handleContentChunk(data)
            self.content.flush()

    def requestReceived(self, *request_line: bytes) -> None:
        if self._refused:
            self.transport.loseConnection()
        else:
            super().requestReceived(*request_line)

    @contextmanager
    def _minding_the_disk(self) -> Iterator[None]:
        """Twisted keeps all but a small body in a temporary file."""
        try:
            yield
        except OSError as error:
            if not disk.is_full(error):
                raise
            with suppress(OSError):  # closing it tries the write again
                self.content.close()
            path = self.channel._path.decode("latin-1")
            language = self.getHeader(b"Accept-Language") or b""
            self._refuse(full_disk.early_response(path, language))

    def _refuse(self, response: HttpResponse) -> None:
        self._refused = True
        self.transport.write(_as_last_response(response))
        # Closing at once would reset the connection before the client reads that.
        reactor.callLater(limits.REFUSED_BODY_SECONDS, self.transport.loseConnection)

    def handle_reply(self, message: dict[str, Any]) -> None:
        if message.get("more_body") and self.channel and not self.producer:
            self.registerProducer(self, streaming=True)
        super().handle_reply(message)

    async def drain(self) -> None:
        """Wait until the socket takes more, and drop a reader that takes too long."""
        if self._writable.is_set():
            return
        try:
            async with asyncio.timeout(settings.TUNING.stalled_reader_seconds):
                await self._writable.wait()
        except TimeoutError:
            self.transport.abortConnection()

    def pauseProducing(self) -> None:
        self._writable.clear()

    def resumeProducing(self) -> None:
        self._writable.set()

    def stopProducing(self) -> None:
        self._writable.set()

    def finish(self) -> None:
        if self.producer:
            self.unregisterProducer()
        self._writable.set()
        super().finish()

    def connectionLost(self, reason: object) -> None:
        self._writable.set()
        super().connectionLost(reason)


class Server(daphne.server.Server):  # type: ignore[misc]
    def __init__(
        self,
        application: Application,
        host: str,
        port: int,
        on_ready: Callable[[int], None],
    ) -> None:
        family = "tcp6" if ":" in host else "tcp"
        interface = host.replace(":", r"\:")
        super().__init__(
            application,
            [f"{family}:{port}:interface={interface}:backlog={limits.LISTEN_BACKLOG}"],
            signal_handlers=False,
            server_name="",
        )
        self.listen_failure: Exception | None = None
        self._on_ready = on_ready
        self._runtime = application.runtime
        self._lifespan = Lifespan(application)
        self._stopping: asyncio.Task[None] | None = None

    def run(self) -> None:
        http_protocol.WebRequest = Request
        # Python picks its folder by writing there, which a full disk would not allow.
        with suppress(FileNotFoundError):
            tempfile.gettempdir()
        sys.setswitchinterval(stream_limits.SWITCH_SECONDS)
        # A collection stops every answer, so spare it all that start-up has loaded.
        gc.freeze()
        gc.set_threshold(stream_limits.YOUNG_OBJECTS)
        reactor.callWhenRunning(reactor.callLater, 0, self._start)
        super().run()

    def listen_error(self, failure: Any) -> None:
        self.listen_failure = failure.value
        self.stop()

    async def handle_reply(self, request: Any, message: dict[str, Any]) -> None:
        await super().handle_reply(request, message)
        if message.get("more_body"):
            await request.drain()

    def kill_all_applications(self) -> None:
        """daphne's own fails on a connection whose request has not fully arrived."""
        for details in self.connections.values():
            if task := details.get("application_instance"):
                task.cancel()

    def _start(self) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda n, _: loop.call_soon_threadsafe(self._quit, n))
        self._starting = asyncio.create_task(self._start_up())

    async def _start_up(self) -> None:
        await self._lifespan.start_up()
        self._on_ready(self.listening_addresses[0][1])

    def _quit(self, number: int) -> None:
        """SIGTERM lets running answers finish. Ctrl-C or a second signal does not."""
        if number == signal.SIGINT or self._stopping:
            self._runtime.hurry()
        if not self._stopping:
            self._stopping = asyncio.create_task(self._lifespan.shut_down())
            self._stopping.add_done_callback(lambda _: self.stop())
