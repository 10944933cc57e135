"""What the providers that speak SSE over HTTP have in common."""

import re
import socket
import ssl
from abc import ABC, abstractmethod
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Collection,
    Iterator,
)
from contextlib import aclosing, asynccontextmanager
from functools import cache
from typing import ClassVar, Protocol

import httpx

from streaming import limits, sse
from streaming.clock import reading_clock
from streaming.deltas import Content
from streaming.events import Delta, Receipt
from streaming.model_facts import ModelFacts
from streaming.prompt import Prompt
from streaming.providers import errors, fields
from streaming.providers.joining import join_adjacent
from streaming.providers.pacing import Pacer
from streaming.providers.threads import run_on_new_thread
from streaming.reasons import Reason, StreamError
from streaming.text import storable

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_NOT_A_STREAM = ("application/json", "text/html")


class Dialect(Protocol):
    """Reads one answer's records, with no I/O."""

    done: bool  # the last record has come

    def read(self, record: sse.Record) -> Iterator[Delta]: ...


class HttpProvider(ABC):
    example_url: ClassVar[str]
    own_paths: ClassVar[tuple[str, ...]]  # a base URL that ends in one is a mistake

    def __init__(self, base_url: str, api_key: str, *, connect_seconds: float) -> None:
        self._base_url = base_url.rstrip("/")
        self._is_secure = httpx.URL(base_url).scheme != "http"
        self._api_key = api_key
        self._connect_seconds = connect_seconds

    @abstractmethod
    async def models(self) -> list[ModelFacts]: ...

    @abstractmethod
    def unsupported(self, prompt: Prompt) -> Collection[str]: ...

    @abstractmethod
    def _headers(self) -> dict[str, str]: ...

    @abstractmethod
    def _question(self, prompt: Prompt) -> tuple[str, fields.Json, Dialect]:
        """The path, the body, and the reader of the reply. It may read images."""

    async def prepare(self) -> None:
        await run_on_new_thread(_streaming_client_class)
        await run_on_new_thread(_ssl_context, self._is_secure)

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Delta, None]:
        client, request, dialect = await run_on_new_thread(self._build_request, prompt)
        async with self._send(client, request) as response:
            pacer = Pacer(_socket_of(response), reading_clock.get())
            yield Receipt(_request_id(response))
            if response.headers.get("content-type", "").startswith(_NOT_A_STREAM):
                raise errors.reported(
                    await read_text(response, limits.ERROR_BODY_BYTES)
                )
            async with aclosing(decode(response.aiter_bytes(), dialect)) as deltas:
                async for delta in deltas:
                    # Only words start a wait, so the first of them never waits.
                    if isinstance(delta, Content):
                        pacer.hold()
                    yield delta

    def _build_request(
        self, prompt: Prompt
    ) -> tuple[httpx.AsyncClient, httpx.Request, Dialect]:
        """It may read images and encode megabytes, so keep it off the loop."""
        path, body, dialect = self._question(prompt)
        client = self._new_client(_streaming_client_class())
        request = client.build_request("POST", self._base_url + path, json=body)
        return client, request, dialect

    async def _get(
        self, url: str, headers: dict[str, str] | None = None
    ) -> fields.Json:
        """Any `headers` stand in for the usual ones that carry the key."""
        client = await run_on_new_thread(self._new_client, httpx.AsyncClient)
        request = client.build_request("GET", url, headers=headers)
        for name in self._headers() if headers else ():
            del request.headers[name]
        async with self._send(client, request) as response:
            return fields.parse(await read_text(response, limits.MODEL_LIST_BYTES))

    def _new_client(self, client_class: type[httpx.AsyncClient]) -> httpx.AsyncClient:
        """One for each request: cancelling on a shared one can leak its socket."""
        return client_class(
            verify=_ssl_context(self._is_secure),
            trust_env=not is_loopback(self._base_url),
            timeout=httpx.Timeout(None, connect=self._connect_seconds),
            headers={"Accept-Encoding": "identity", **self._headers()},
        )

    @asynccontextmanager
    async def _send(
        self, client: httpx.AsyncClient, request: httpx.Request
    ) -> AsyncIterator[httpx.Response]:
        """Give a successful response, and afterwards close it and its client."""
        try:
            async with (
                client,
                aclosing(await client.send(request, stream=True)) as response,
            ):
                if not response.is_success:
                    text = await read_text(response, limits.ERROR_BODY_BYTES)
                    error = errors.refusal(response.status_code, response.headers, text)
                    error.request_id = _request_id(response)
                    raise error
                yield response
        except httpx.HTTPError as failure:
            raise _broken(failure) from None
        except StreamError as error:
            if self._api_key:  # some providers quote the key that they refuse
                error.detail = error.detail.replace(self._api_key, "[key]")
            raise


def is_loopback(url: str) -> bool:
    """Then no proxy is used: its loopback is not ours, and it would see the key."""
    return bool(_LOOPBACK.fullmatch(httpx.URL(url).host))


async def decode(
    body: AsyncIterable[bytes], dialect: Dialect
) -> AsyncGenerator[Delta, None]:
    decoder = sse.Decoder(limits.UPSTREAM_RECORD_BYTES, _limit_for_pictures)
    async for chunk in body:
        for delta in join_adjacent(_read_records(decoder.feed(chunk), dialect)):
            yield delta
        if dialect.done:
            return
    if decoder.carry:
        for delta in _read_tail(decoder, dialect):
            yield delta
        if not dialect.done:
            raise StreamError(Reason.TRUNCATED_RECORD, retry_after=0)


def _limit_for_pictures(record: str) -> int:
    has_one = "image_generation_call" in record or '"data:image' in record
    return limits.PICTURE_RECORD_BYTES if has_one else 0


def _read_records(records: Iterator[sse.Record], dialect: Dialect) -> Iterator[Delta]:
    for record in records:
        yield from dialect.read(record)
        if dialect.done:
            return


def _read_tail(decoder: sse.Decoder, dialect: Dialect) -> Iterator[Delta]:
    """Some servers omit the last blank line. JSON that parses was not cut."""
    try:
        for record in decoder.feed(b"\n\n"):
            yield from dialect.read(record)
    except StreamError as error:
        if error.reason not in (Reason.SCHEMA_REJECTED, Reason.INVALID_UTF8):
            raise


async def read_text(response: httpx.Response, limit: int) -> str:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) >= limit:
            break
    return body[:limit].decode(errors="replace")


def _socket_of(response: httpx.Response) -> socket.socket | None:
    stream = response.extensions["network_stream"]
    found: socket.socket | None = stream.get_extra_info("socket")
    return found


def _request_id(response: httpx.Response) -> str:
    headers = response.headers
    found: str = headers.get("x-request-id") or headers.get("request-id", "")
    return storable(found[: limits.REQUEST_ID_CHARS])


def _broken(error: httpx.HTTPError) -> StreamError:
    never_met = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
    reason = Reason.UPSTREAM_UNREACHABLE if never_met else Reason.UPSTREAM_CLOSED
    return StreamError(reason, f"{type(error).__name__}: {error}", retry_after=0)


def _streaming_client_class() -> type[httpx.AsyncClient]:
    """aiohttp is slow to import and large, so a server that is idle goes without."""
    from streaming.providers.aiohttp_transport import AiohttpClient

    return AiohttpClient


@cache
def _ssl_context(is_needed: bool) -> ssl.SSLContext:
    """Loading the certificates takes 30 ms, so every client shares them."""
    if is_needed:
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # it trusts nobody
