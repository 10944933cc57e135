"""Keeping attachments for as long as a draft or a message needs them."""

from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q
from django.utils import timezone

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.attachments.reading import read_upload
from chatapp.attachments.results import CleanImage
from chatapp.attachments.wording import describe_warning
from streaming.text import storable


def store_upload(
    owner: User, name: str, upload: "UploadedFile[bytes]"
) -> tuple[Attachment, str]:
    """Also gives any warning about it. A ValidationError says why it is refused."""
    attachment = Attachment(owner=owner, name=storable(name)[-limits.FILE_NAME_CHARS :])
    content, warning = read_upload(owner.id, name, upload), None
    if isinstance(content, CleanImage):
        attachment.is_image = True
        attachment.file = ContentFile(content.jpeg, name="upload")
    else:
        attachment.is_image = False
        attachment.file = upload
        attachment.text, warning = content
    attachment.save()
    _drop_abandoned(owner)
    return attachment, describe_warning(warning)


def _drop_abandoned(owner: User) -> None:
    unsent = owner.attachments.defer("text").filter(messages=None)
    surplus = unsent.order_by("-created_at").values("id")[limits.UNSENT_FILES :]
    long_ago = timezone.now() - timedelta(seconds=limits.UNSENT_FILE_SECONDS)
    unsent.filter(Q(id__in=surplus) | Q(created_at__lt=long_ago)).delete()
