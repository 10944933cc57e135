"""aiohttp as httpx's transport, and all that reaches into aiohttp.

httpx's own transport passes each token's HTTP chunk up through Python by itself.
aiohttp parses in C, and gives all that has come as one piece.
"""

import asyncio
import io
import socket
import ssl
from collections.abc import AsyncIterator
from typing import Any

import aiohttp
import httpx
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.client_proto import ResponseHandler
from yarl import URL

from streaming import limits
from streaming.providers.threads import run_on_new_thread

# These two are as in httpx's own transport.
READ_BYTES = 64 * limits.KIB
HEADER_LINE_BYTES = 100 * limits.KIB
HEADER_LINES = 256  # gateways repeat their upstream's headers beside their own

_NEVER_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.InvalidURL)
_NUMERIC = socket.NI_NUMERICHOST | socket.NI_NUMERICSERV


class AiohttpClient(httpx.AsyncClient):
    """For one request. If that must go by a proxy, httpx's own transport takes it."""

    def _init_transport(self, *_: Any, **options: Any) -> httpx.AsyncBaseTransport:
        # Given `transport=` instead, httpx would ignore the environment's proxies.
        return _Transport(options["verify"])


class _Transport(httpx.AsyncBaseTransport):
    """It has no time limit but the one for connecting, and it never asks twice."""

    def __init__(self, ssl_context: ssl.SSLContext) -> None:
        self._ssl_context = ssl_context
        self._session: aiohttp.ClientSession | None = None
        self._connections: list[_Connection] = []  # one for each address tried

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        self._session = self._open_session(request.extensions["timeout"]["connect"])
        try:
            response = await self._session.request(
                request.method,
                # httpx has made a header of any name and password.
                URL(str(request.url), encoded=True).with_user(None),
                headers=[
                    (name.decode(), text.decode()) for name, text in request.headers.raw
                ],
                data=io.BytesIO(request.content),  # so that it is sent in pieces
                allow_redirects=False,
            )
        except aiohttp.ConnectionTimeoutError as error:
            raise httpx.ConnectTimeout(str(error)) from error
        except _NEVER_CONNECTED as error:
            raise httpx.ConnectError(str(error)) from error
        except aiohttp.ClientError as error:
            raise httpx.ReadError(str(error)) from error
        except ValueError as error:  # such as a line break in a key
            raise httpx.LocalProtocolError(str(error)) from error
        return httpx.Response(
            response.status,
            headers=response.raw_headers,
            stream=_Body(response),
            extensions={"network_stream": self._connections[-1]},
        )

    async def aclose(self) -> None:
        for connection in self._connections:
            connection.abort()
        if self._session:
            await self._session.close()

    def _open_session(self, connect_seconds: float) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            ssl=self._ssl_context, resolver=Resolver(), use_dns_cache=False
        )
        connector._factory = self._new_connection  # type: ignore[assignment]
        return aiohttp.ClientSession(
            connector=connector,
            timeout=aiohttp.ClientTimeout(total=None, connect=connect_seconds),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # httpx does that
            max_line_size=HEADER_LINE_BYTES,
            max_field_size=HEADER_LINE_BYTES,
            max_headers=HEADER_LINES,
        )

    def _new_connection(self) -> "_Connection":
        self._connections.append(_Connection(asyncio.get_running_loop()))
        return self._connections[-1]


class _Connection(ResponseHandler):
    """Closes at once, and neither hangs nor loses words at a malformed chunk."""

    def get_extra_info(self, name: str) -> Any:
        """As on httpx's own network streams."""
        return self.transport.get_extra_info(name) if self.transport else None

    def close(self) -> None:
        # A polite close waits for the peer, to take the request or to end TLS.
        self.abort()

    def data_received(self, data: bytes) -> None:
        # A fault in the body would discard a head that was parsed along with it.
        pieces = [data] if self._payload else data.partition(b"\r\n\r\n")
        for piece in pieces:
            # Each fault closes the transport, and TLS closed twice cannot be aborted.
            if self.transport and not self.transport.is_closing():
                super().data_received(piece)

    def set_exception(self, exc: BaseException, *cause: Any, **options: Any) -> None:
        super().set_exception(exc, *cause, **options)
        # aiohttp tells only those who wait for a head, and not the body's reader.
        body = self._payload
        if body and not body.is_eof() and not body.exception():
            body.set_exception(aiohttp.ClientPayloadError(str(exc)))


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        content = self._response.content
        try:
            while piece := await content.read(READ_BYTES):
                yield piece
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            # aiohttp raises a failure ahead of the data that came before it.
            while piece := content._read_nowait(READ_BYTES):
                yield piece
            raise httpx.ReadError(str(error)) from error

    async def aclose(self) -> None:
        self._response.close()


class Resolver(AbstractResolver):
    """aiohttp's own would queue in the loop's default pool of threads."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        return await run_on_new_thread(_look_up, host, port, family)

    async def close(self) -> None:
        pass


def _look_up(host: str, port: int, wanted: socket.AddressFamily) -> list[ResolveResult]:
    found = socket.getaddrinfo(host, port, wanted, socket.SOCK_STREAM)
    return [
        ResolveResult(
            hostname=host,
            # This keeps the zone of a link-local address.
            host=socket.getnameinfo(address, _NUMERIC)[0],
            port=port,
            family=family,
            proto=protocol,
            flags=socket.AI_NUMERICHOST,
        )
        for family, _, protocol, _, address in found
    ]
