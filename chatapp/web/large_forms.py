"""Decoding a large form in pieces, so that it holds up no answer.

Python 3.11 splits a whole field at its escapes in one step. For the largest request
that holds the interpreter's lock for most of a second, and takes 400 MB.
"""

import re
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent
from django.http import HttpRequest, QueryDict
from django.utils.datastructures import MultiValueDict
from django.utils.deprecation import MiddlewareMixin

from streaming.limits import KIB

PIECE_BYTES = 32 * KIB  # about 3 ms, if it is all escapes

# A piece runs on to the next "%", so that no escape is cut.
_PIECE = re.compile(rb".{1,%d}[^%%]*" % PIECE_BYTES, re.DOTALL)


class LargeFormMiddleware(MiddlewareMixin):
    """It must come before whatever reads `request.POST`, as the CSRF check does."""

    def process_request(self, request: HttpRequest) -> None:
        if (
            request.method == "POST"
            and request.content_type == "application/x-www-form-urlencoded"
            and (request.encoding or "utf-8").lower() == "utf-8"  # or Django refuses it
            and len(request.body) > PIECE_BYTES
        ):
            request.POST = parse_form(request.body)  # type: ignore[assignment]
            # Or a look at `request.FILES` would parse the body again.
            request._files = MultiValueDict()  # type: ignore[attr-defined]


def parse_form(body: bytes) -> QueryDict:
    """What `QueryDict(body)` gives, for a form in UTF-8."""
    if body.count(b"&") >= settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:
        raise TooManyFieldsSent
    form = QueryDict(mutable=True)
    for field in filter(None, body.replace(b"+", b" ").split(b"&")):
        name, _, value = field.partition(b"=")
        form.appendlist(_unquoted(name), _unquoted(value))
    return form


def _unquoted(text: bytes) -> str:
    pieces = (unquote_to_bytes(piece[0]) for piece in _PIECE.finditer(text))
    return b"".join(pieces).decode(errors="replace")
