"""Pictures that a model has made, which a program gets in the reply itself."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from chatapp.attachments.models import Attachment
from streaming.deltas import Content, Picture
from streaming.providers.images import in_base64


def with_pictures(content: Iterable[Content]) -> list[Content]:
    """Each picture's `text` becomes its file, in base64."""
    return [_filled(part) if isinstance(part, Picture) else part for part in content]


def _filled(picture: Picture) -> Picture:
    file = Attachment.objects.filter(id=picture.file_id).first()
    return replace(picture, text=in_base64(Path(file.file.path))) if file else picture
