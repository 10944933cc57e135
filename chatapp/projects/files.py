"""A project's files, and who may read a file."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.projects.models import Project


def readable_by(user_id: int) -> QuerySet[Attachment]:
    projects = Project.objects.open_to(user_id).filter(files=OuterRef("id"))
    return Attachment.objects.filter(Q(owner=user_id) | Exists(projects))


@transaction.atomic
def add(project: Project, file: Attachment) -> None:
    """It takes the place of one with the same name, so a repeat changes nothing."""
    if not _touch(project):
        raise Project.DoesNotExist
    project.files.remove(*project.files.filter(name=file.name))
    if project.files.count() >= limits.PROJECT_FILES:
        too_many = gettext("A project can have up to %d files.")
        raise ValidationError(too_many % limits.PROJECT_FILES)
    project.files.add(file)


@transaction.atomic
def remove(project: Project, file: Attachment) -> None:
    _touch(project)
    project.files.remove(file)


def _touch(project: Project) -> bool:
    """Locks it, and tells other tabs that it has changed."""
    return bool(Project.objects.filter(id=project.id).update(changed_at=timezone.now()))
