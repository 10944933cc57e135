"""Keeping attachments for as long as a draft, a message or a project needs them."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments import storing
from chatapp.attachments.models import Attachment


def store_upload(
    owner: User, name: str, upload: "UploadedFile[bytes]", language: str = ""
) -> Attachment:
    """A ValidationError says why it is refused."""
    attachment = storing.store(owner, name, upload, language)
    _drop_abandoned(owner)
    return attachment


def unused() -> QuerySet[Attachment]:
    return Attachment.objects.filter(messages=None, projects=None, queued=None)


def drop_if_unused(ids: Iterable[UUID]) -> None:
    """After the commit, since a long file goes in many transactions of its own."""
    if ids := list(ids):
        transaction.on_commit(lambda: storing.discard(unused().filter(id__in=ids)))


def _drop_abandoned(owner: User) -> None:
    unsent = unused().filter(owner=owner)
    surplus = unsent.order_by("-created_at").values("id")[limits.UNSENT_FILES :]
    long_ago = timezone.now() - timedelta(seconds=limits.UNSENT_FILE_SECONDS)
    storing.discard(unsent.filter(Q(id__in=surplus) | Q(created_at__lt=long_ago)))
