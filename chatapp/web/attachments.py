"""Files go up one at a time, ahead of the message that will carry them."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    JsonResponse,
    StreamingHttpResponse,
)
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe
from django.views.decorators.vary import vary_on_cookie

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.chat import files
from chatapp.connections import release_connection
from chatapp.web import wording
from chatapp.web.access import user_of
from streaming.limits import KIB

_PIECE_BYTES = 256 * KIB  # of a download, in memory at once


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    file = request.FILES.get("file")
    if file is None:
        return JsonResponse({"error": _("Choose a file first.")}, status=400)
    if (file.size or 0) > limits.FILE_BYTES:
        return JsonResponse({"error": wording.FILE_TOO_LARGE}, status=413)
    name = (file.name or "").replace("%22", '"')  # which is how browsers send a quote
    try:
        stored, warning = files.store_upload(user_of(request), name, file)
    except ValidationError as error:
        return JsonResponse({"error": error.message}, status=400)
    facts = {
        "id": stored.id,
        "name": stored.name,
        "url": stored.get_absolute_url(),
        "isImage": stored.is_image,
    }
    return JsonResponse({"file": facts, "doubt": warning}, status=201)


@require_safe
@vary_on_cookie
@cache_control(private=True, max_age=24 * 3600)
def fetch(request: HttpRequest, attachment_id: UUID) -> StreamingHttpResponse:
    own = user_of(request).attachments.defer("text")
    return served(get_object_or_404(own, id=attachment_id))


def served(attachment: Attachment) -> StreamingHttpResponse:
    """Only a JPEG that we wrote ourselves is shown. Anything else is a download."""
    try:
        size = attachment.file.size
    except FileNotFoundError:
        raise Http404 from None
    if attachment.is_image:
        kind, name = "image/jpeg", f"{attachment.name.rsplit('.', 1)[0]}.jpg"
    else:
        kind, name = "application/octet-stream", attachment.name
    disposition = content_disposition_header(not attachment.is_image, name)
    release_connection()  # the reader may be slow
    return StreamingHttpResponse(
        _pieces(Path(attachment.file.path)),
        content_type=kind,
        headers={"Content-Disposition": disposition, "Content-Length": size},
    )


async def _pieces(path: Path) -> AsyncIterator[bytes]:
    """Not a FileResponse, which Django reads whole under ASGI."""
    with await asyncio.to_thread(path.open, "rb") as file:
        while piece := await asyncio.to_thread(file.read, _PIECE_BYTES):
            yield piece
