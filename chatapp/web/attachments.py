"""Files go up one at a time, for a project or ahead of a message."""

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
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation.trans_real import parse_accept_lang_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django.views.decorators.vary import vary_on_cookie

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.attachments.wording import describe_caveats, describe_size
from chatapp.chat import files
from chatapp.chat.models import Message
from chatapp.connections import release_connection
from chatapp.projects.files import readable_by
from chatapp.projects.models import Project
from chatapp.web import file_text, projects, wording
from chatapp.web.access import own_project, user_of, uuid_in
from streaming.limits import KIB

_PIECE_BYTES = 256 * KIB  # of a download, in memory at once
_CACHE_SECONDS = 24 * 3600


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    file = request.FILES.get("file")
    if file is None:
        return JsonResponse({"error": _("Choose a file first.")}, status=400)
    if (file.size or 0) > limits.FILE_BYTES:
        return JsonResponse({"error": wording.FILE_TOO_LARGE}, status=413)
    name = (file.name or "").replace("%22", '"')  # which is how browsers send a quote
    project = _project_to_add_to(request)
    try:
        stored = files.store_upload(user_of(request), name, file, _language(request))
        if project:
            projects.add_file(project, stored)
    except ValidationError as error:
        return JsonResponse({"error": error.message}, status=400)
    facts = {
        "id": stored.id,
        "name": stored.name,
        "url": stored.get_absolute_url(),
        "isImage": stored.is_image,
        "size": describe_size(stored),
        "textTokens": stored.text_tokens,
        "pictureTokens": stored.picture_tokens,
    }
    return JsonResponse(
        {"file": facts, "doubt": describe_caveats(stored.caveats)}, status=201
    )


def _project_to_add_to(request: HttpRequest) -> Project | None:
    if "project" not in request.POST:
        return None
    return own_project(request, uuid_in(request.POST["project"]))


def _language(request: HttpRequest) -> str:
    """The browser's first, which need not be one that our pages speak."""
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    return accepted[0][0] if accepted else ""


@require_safe
@vary_on_cookie
def fetch(
    request: HttpRequest, attachment_id: UUID, page: int | None = None
) -> StreamingHttpResponse:
    user_id = user_of(request).id
    file = get_object_or_404(readable_by(user_id), id=attachment_id)
    response = served(file, page)
    seconds = _CACHE_SECONDS if file.owner_id == user_id else 0  # a share may end
    patch_cache_control(response, private=True, max_age=seconds)
    return response


@require_safe
@never_cache
def text(request: HttpRequest, attachment_id: UUID) -> HttpResponse:
    user = user_of(request)
    file = readable_by(user.id).filter(id=attachment_id).first()
    answers = Message.objects.filter(conversation__owner=user)
    return file_text.show(request, file, answers)


def served(attachment: Attachment, page: int | None = None) -> StreamingHttpResponse:
    """Only a JPEG that we wrote ourselves is shown. Anything else is a download."""
    path = Path(attachment.file.path) if page is None else attachment.picture_path(page)
    try:
        size = path.stat().st_size
    except OSError:
        raise Http404 from None
    is_picture = attachment.is_image or page is not None
    if is_picture:
        kind, name = "image/jpeg", f"{attachment.name.rsplit('.', 1)[0]}.jpg"
    else:
        kind, name = "application/octet-stream", attachment.name
    disposition = content_disposition_header(not is_picture, name)
    release_connection()  # the reader may be slow
    return StreamingHttpResponse(
        _pieces(path),
        content_type=kind,
        headers={"Content-Disposition": disposition, "Content-Length": size},
    )


async def _pieces(path: Path) -> AsyncIterator[bytes]:
    """Not a FileResponse, which Django reads whole under ASGI."""
    with await asyncio.to_thread(path.open, "rb") as file:
        while piece := await asyncio.to_thread(file.read, _PIECE_BYTES):
            yield piece
