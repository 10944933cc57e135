import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp.accounts.models import User
from chatapp.chat.models import Message


class Link(models.Model):
    """To a branch, up to one message. Revoking it deletes it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)  # and its secret
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "links")
    message = models.OneToOneField(Message, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Link to message {self.message_id}"

    def get_absolute_url(self) -> str:
        return reverse("shared", args=[self.id])


class Policy(models.Model):
    """There is at most one row. With none, sharing is allowed."""

    is_allowed = models.BooleanField(
        _("users may share chats"),
        default=True,
        help_text=_(
            "While this is off, no link opens. They are kept for when it is on."
        ),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("sharing")
        default_permissions = ["change", "view"]

    def __str__(self) -> str:
        return gettext("Sharing")


@receiver(post_save, sender=User)
def _revoke_links_if_disabled(instance: User, created: bool, **_: Any) -> None:
    if not (instance.is_active or created):
        instance.links.all().delete()
