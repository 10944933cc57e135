import uuid
from functools import partial
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from chatapp import limits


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
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"Attachment {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("attachment", args=[self.id])

    def read_text(self) -> str:
        """For one loaded without its text, which would then stay in memory with it."""
        texts = Attachment.objects.filter(id=self.id).values_list("text", flat=True)
        return "" if self.is_image else texts.first() or ""


@receiver(post_delete, sender=Attachment)
def _delete_file(instance: Attachment, **_: Any) -> None:
    transaction.on_commit(partial(instance.file.delete, save=False), robust=True)
