"""Keeping attachments for as long as a draft or a message needs them."""

from datetime import timedelta

from django.core.files.base import ContentFile
from django.db.models import Q
from django.utils import timezone

from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from streaming import limits
from streaming.text import storable


def keep(owner: User, name: str, data: bytes) -> tuple[Attachment, str]:
    """Also gives any doubt about its text. A ValidationError says why it is refused."""
    from chatapp.attachments import reading  # Pillow is slow to load, and large

    jpeg = reading.as_jpeg(data)
    text, doubt = ("", "") if jpeg else reading.as_text(name, data)
    attachment = owner.attachments.create(
        name=storable(name)[-limits.FILE_NAME_CHARS :],
        is_image=bool(jpeg),
        text=text,
        file=ContentFile(jpeg or data, name="upload"),
    )
    _drop_abandoned(owner)
    return attachment, doubt


def _drop_abandoned(owner: User) -> None:
    unsent = owner.attachments.filter(messages=None)
    surplus = unsent.order_by("-created_at").values("id")[limits.UNSENT_FILES :]
    long_ago = timezone.now() - timedelta(seconds=limits.UNSENT_FILE_SECONDS)
    unsent.filter(Q(id__in=surplus) | Q(created_at__lt=long_ago)).delete()
