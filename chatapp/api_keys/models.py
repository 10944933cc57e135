import uuid

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp import limits


class Key(models.Model):
    """A revoked one is kept, since usage records go by its name."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, "api_keys", verbose_name=_("user")
    )
    name = models.CharField(_("name"), max_length=limits.API_KEY_NAME_CHARS)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(_("ends in"), max_length=4)
    created_at = models.DateTimeField(_("made"), auto_now_add=True)
    revoked_at = models.DateTimeField(_("revoked"), null=True)

    class Meta:
        ordering = ["-created_at"]
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")
        default_permissions = ["change", "view"]

    def __str__(self) -> str:
        return self.name


class Audience(models.TextChoices):
    EVERYONE = "everyone", _("Everyone")
    GROUPS = "groups", _("Members of these groups")
    NOBODY = "nobody", _("Nobody")


class Policy(models.Model):
    """There is at most one row. With none, everyone may use the API."""

    audience = models.CharField(
        _("who may use the API"),
        max_length=16,
        choices=Audience,
        default=Audience.EVERYONE,
        help_text=_("Other people's keys open nothing. They are kept for later."),
    )
    groups = models.ManyToManyField(Group, "+", blank=True, verbose_name=_("groups"))

    class Meta:
        verbose_name = verbose_name_plural = _("access to the API")
        default_permissions = ["change", "view"]

    def __str__(self) -> str:
        return gettext("Access to the API")
