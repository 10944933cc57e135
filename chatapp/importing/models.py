import uuid
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat.models import Conversation
from chatapp.importing.records import Cause
from chatapp.jobs.models import Job
from streaming.text import storable

JOB = "import"


def folder() -> Path:
    """For uploads, until they have been read. It is made if need be."""
    path = Path(settings.DATA_DIR, "imports")
    path.mkdir(parents=True, exist_ok=True)
    return path


def short_name(name: str) -> str:
    return storable(name)[-limits.FILE_NAME_CHARS :]


class State(models.TextChoices):
    UPLOADING = "uploading"
    RUNNING = "running"
    ENDED = "ended"
    UNDOING = "undoing"


class Import(models.Model):
    """One file's. It is deleted when it has been undone."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "imports")
    name = models.CharField(max_length=limits.FILE_NAME_CHARS)
    state = models.CharField(max_length=16, choices=State)
    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(default=timezone.now)

    position = models.PositiveIntegerField(default=0)  # records that are dealt with
    percent = models.PositiveSmallIntegerField(default=0)
    imported = models.PositiveIntegerField(default=0)
    already_there = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)  # for having no words
    failed = models.PositiveIntegerField(default=0)
    lost_files = models.PositiveIntegerField(default=0)
    problems = models.JSONField(default=list)  # [cause, name] for the first few
    cause = models.CharField(max_length=32, blank=True)  # why it ended early
    # What it has made besides chats: projects' ids, prompts, and instructions.
    made = models.JSONField(default=dict)

    class Meta:
        ordering = ["-created_at"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Import {self.id}"

    @property
    def upload(self) -> Path:
        return folder() / self.id.hex

    @property
    def is_working(self) -> bool:
        """The command has no job, so its silence must tell that it was ended."""
        if self.state not in (State.RUNNING, State.UNDOING):
            return False
        return self._is_heard or Job.objects.filter(kind=JOB, subject=self.id).exists()

    @property
    def is_uploading(self) -> bool:
        """A page that is closed says nothing, so here too silence must tell."""
        return self.state == State.UPLOADING and self._is_heard

    @property
    def _is_heard(self) -> bool:
        silence = timezone.now() - self.changed_at
        return silence < timedelta(seconds=limits.JOB_LEASE_SECONDS)

    def add_problem(self, cause: Cause, name: str) -> None:
        problem = [cause, storable(name)[: limits.TITLE_CHARS]]
        if len(self.problems) < limits.IMPORT_PROBLEMS and problem not in self.problems:
            self.problems.append(problem)

    def will_make(self, kind: str, made: object) -> None:
        """Note it beforehand, so that no crash leaves something that undoing misses."""
        if made not in self.made.setdefault(kind, []):
            self.made[kind].append(made)
            Import.objects.filter(id=self.id).update(made=self.made)

    def give_up(self) -> None:
        as_read = Import.objects.filter(id=self.id, state=self.state)
        as_read.update(state=State.ENDED, cause=Cause.CRASHED)
        self.upload.unlink(missing_ok=True)


def is_importing(user: User) -> bool:
    return any(run.is_working for run in user.imports.exclude(state=State.ENDED))


class ImportedChat(models.Model):
    """What one import has added to one chat. It lasts as long as those messages."""

    run = models.ForeignKey(Import, models.SET_NULL, "chats", null=True)
    conversation = models.ForeignKey(Conversation, models.CASCADE, "imports")
    position = models.PositiveIntegerField()  # of its record
    message_ids = models.JSONField(default=dict)  # by their keys in the export
    # As the chat was, for undoing.
    kept_before = models.BigIntegerField(null=True)
    active_before = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Imported chat {self.id}"


@receiver(post_delete, sender=Import)
def _delete_upload(instance: Import, **_: Any) -> None:
    transaction.on_commit(partial(instance.upload.unlink, missing_ok=True), robust=True)
