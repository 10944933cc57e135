from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp.chat.models import Case, CaseState


class Note(models.Model):
    """What a reviewer did to a case, and why. Users do not see it."""

    case = models.ForeignKey(Case, models.CASCADE, "notes")
    author = models.TextField()
    state = models.CharField(max_length=16, choices=CaseState)
    text = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Note {self.id}"


class Route(models.TextChoices):
    QUEUE = "queue", _("Question or report in the queue")
    LIST = "list", _("Title in the list of chats")
    SEARCH = "search", _("Search")
    TRANSCRIPT = "transcript", _("Transcript")
    STREAM = "stream", _("Running answer")
    FILE = "file", _("File")
    EXPORT = "export", _("Export")


class Read(models.Model):
    """The access log. The database itself refuses to change or delete a row.

    It has names where it could have foreign keys, so that no deletion reaches it.
    """

    at = models.DateTimeField(_("time"), auto_now_add=True, db_index=True)
    reader = models.TextField(_("reader"), db_index=True)
    owner = models.TextField(_("owner"), blank=True, db_index=True)
    conversation_id = models.UUIDField(_("chat"), null=True, db_index=True)
    route = models.CharField(_("what was read"), max_length=16, choices=Route)
    query = models.TextField(_("query"), blank=True)

    class Meta:
        verbose_name = _("logged read")
        verbose_name_plural = _("access log")
        default_permissions = ["view"]
        permissions = [("read_chats", "Can read and review other people's chats")]

    def __str__(self) -> str:
        return gettext("Logged read %s") % self.id


class DaySummary(models.Model):
    """A finished day's usage, added up. It is only a cache, and may be deleted."""

    day = models.DateField(primary_key=True)
    totals = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Summary of {self.day}"
