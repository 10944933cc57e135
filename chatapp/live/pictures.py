"""Keeping a picture that a model has made, by the same path as an upload."""

import base64

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from chatapp.attachments import storing
from chatapp.attachments.models import Attachment
from chatapp.attachments.reading import read_upload
from chatapp.attachments.results import CleanImage
from chatapp.chat.models import Message, Status
from chatapp.live.database import Database
from streaming.deltas import Picture
from streaming.events import Drawing
from streaming.providers.threads import run_on_new_thread

_NAME = "picture"


async def keep(
    database: Database, answer_id: int, owner_id: int, drawing: Drawing
) -> Picture | None:
    """None if it is no picture, or cannot be stored."""
    try:
        image = await run_on_new_thread(_read, owner_id, drawing)
        return image and await database.run_with_retry(
            _attach, answer_id, owner_id, image
        )
    except OSError:  # the disk is full
        return None


def _read(owner_id: int, drawing: Drawing) -> CleanImage | None:
    try:
        upload = SimpleUploadedFile(_NAME, base64.b64decode(drawing.base64))
        content = read_upload(owner_id, _NAME, upload)
    except (ValueError, ValidationError):
        return None
    return content if isinstance(content, CleanImage) else None


@transaction.atomic
def _attach(answer_id: int, owner_id: int, image: CleanImage) -> Picture | None:
    running = Message.objects.filter(id=answer_id, status=Status.STREAMING)
    if not (answer := running.select_for_update().first()):
        return None
    file = storing.keep(Attachment(owner_id=owner_id), f"{_NAME}.jpg", None, image)
    answer.attachments.add(file)
    return Picture(str(file.id))
