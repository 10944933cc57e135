import uuid
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from chatapp import limits
from chatapp.attachments.results import LOSSLESS
from streaming import documents
from streaming import limits as stream_limits


def _place(attachment: "Attachment", name: str) -> str:
    """The user's name for a file never reaches the file system."""
    return f"{attachment.id.hex[:2]}/{attachment.id.hex}"


class Attachment(models.Model):
    """An image, kept as a clean JPEG, or a document, kept as it came with its text."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="attachments"
    )
    name = models.CharField(max_length=limits.FILE_NAME_CHARS)
    is_image = models.BooleanField()
    file = models.FileField(upload_to=_place)
    created_at = models.DateTimeField(auto_now_add=True)

    # About its passages. An image has none, and a long one's pages are its tiles.
    unit = models.CharField(max_length=8, default=documents.Unit.PART.value)
    page_count = models.PositiveIntegerField(default=1)
    passage_count = models.PositiveIntegerField(default=0)
    text_tokens = models.PositiveIntegerField(default=0)
    pictured = models.JSONField(default=list)  # pages that are kept as pictures too
    caveats = models.JSONField(default=list)  # [gap, detail] for each

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"Attachment {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("attachment", args=[self.id])

    @property
    def picture_tokens(self) -> int:
        return (len(self.pictured) or self.is_image) * stream_limits.IMAGE_TOKENS

    def picture_path(self, page: int) -> Path:
        return Path(f"{self.file.path}-{page}")

    def as_document(self, passages: Iterable["Passage"] = ()) -> documents.Document:
        at_hand = [passage.for_model(self) for passage in passages]
        sizes = self.page_count, self.passage_count
        unit = documents.Unit(self.unit)
        lost = [caveat for caveat in self.caveats if caveat[0] not in LOSSLESS]
        return documents.Document(
            str(self.id), self.name, unit, *sizes, at_hand, caveats=lost
        )

    def read_text(self) -> str:
        """All that a model can get of it in words."""
        document = self.as_document(self.passages.defer("terms"))
        return "".join(document.pieces(document.passages, is_whole=True))


class Passage(models.Model):
    """A stretch of one page. A migration gives `terms` a full-text index."""

    attachment = models.ForeignKey(
        Attachment, models.CASCADE, related_name="passages", db_index=False
    )
    number = models.PositiveIntegerField()  # from 0
    page = models.PositiveIntegerField()
    per_page = models.PositiveIntegerField()
    is_scan = models.BooleanField(default=False)
    has_picture = models.BooleanField(default=False)
    text = models.TextField()
    terms = models.TextField()

    class Meta:
        ordering = ["number"]
        default_permissions = ()
        constraints = [
            models.UniqueConstraint("attachment", "number", name="passages_in_order")
        ]

    def __str__(self) -> str:
        return f"Passage {self.number} of attachment {self.attachment_id}"

    def for_model(self, attachment: Attachment) -> documents.Passage:
        path = attachment.picture_path(self.page) if self.has_picture else None
        picture = path if path and path.exists() else None
        place = self.number, self.page, self.per_page
        return documents.Passage(*place, self.text, picture, self.is_scan)


@receiver(post_delete, sender=Attachment)
def _delete_files(instance: Attachment, **_: Any) -> None:
    for page in instance.pictured:
        unlink = partial(instance.picture_path(page).unlink, missing_ok=True)
        transaction.on_commit(unlink, robust=True)
    transaction.on_commit(partial(instance.file.delete, save=False), robust=True)
