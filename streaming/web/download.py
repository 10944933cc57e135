"""Downloading from a stranger's server. Importing aiohttp is slow, so this is late."""

import asyncio
import socket
from typing import NamedTuple

import aiohttp
import httpx

from streaming import limits
from streaming.providers.aiohttp_transport import (
    HEADER_LINE_BYTES,
    READ_BYTES,
    Resolver,
)
from streaming.tools.base import ToolError
from streaming.tools.wording import Failure
from streaming.web import addresses

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Holdfast)",
    "Accept": "text/html, application/pdf, text/*;q=0.9, */*;q=0.5",
}


class Download(NamedTuple):
    data: bytes
    media_type: str
    charset: str  # blank unless the server has named one


class _NotPublicError(OSError):
    pass


async def download(url: str) -> Download:
    """It loads certificates and unpacks, so keep it off the loop of the answers.

    No proxy is used, since only the address that is dialled can be checked.
    """
    connector = aiohttp.TCPConnector(
        ssl=httpx.create_ssl_context(),
        resolver=Resolver(),
        socket_factory=_public_socket,
    )
    session = aiohttp.ClientSession(
        connector=connector,
        headers=_HEADERS,
        max_line_size=HEADER_LINE_BYTES,
        max_field_size=HEADER_LINE_BYTES,
    )
    try:
        async with (
            asyncio.timeout(limits.PAGE_SECONDS),
            session,
            session.get(url, max_redirects=limits.PAGE_REDIRECTS + 1) as response,
        ):
            if response.status != httpx.codes.OK:
                raise ToolError(Failure.PAGE_REFUSED.format(status=response.status))
            data = await _body(response)
    except TimeoutError:
        raise ToolError(Failure.PAGE_SLOW.format(seconds=limits.PAGE_SECONDS)) from None
    except (aiohttp.ClientError, ValueError) as error:
        if isinstance(error.__cause__, _NotPublicError):
            raise ToolError(Failure.PAGE_NOT_PUBLIC) from None
        raise ToolError(Failure.PAGE_AWAY.format(error=type(error).__name__)) from None
    return Download(data, response.content_type, response.charset or "")


def _public_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Every connection starts here, after any look-up and at each redirect."""
    family, kind, protocol, _, (ip, *_) = address
    if not addresses.is_public(str(ip)):
        raise _NotPublicError("not a public address")
    return socket.socket(family, kind, protocol)


async def _body(response: aiohttp.ClientResponse) -> bytes:
    body, content = bytearray(), response.content
    size = response.content_length or 0
    while size <= limits.PAGE_BYTES:
        if not (piece := await content.read(READ_BYTES)):
            return bytes(body)
        body += piece
        size = max(len(body), content.total_raw_bytes)
    raise ToolError(Failure.PAGE_LARGE.format(size=limits.PAGE_BYTES // limits.MIB))
