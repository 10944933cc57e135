import uuid

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q
from django.urls import reverse

from chatapp import limits
from chatapp.attachments.models import Attachment


class ProjectQuerySet(models.QuerySet["Project"]):
    def open_to(self, user_id: int) -> "ProjectQuerySet":
        """Asked anew for every use, so that withdrawing a share ends it at once."""
        groups = Group.objects.filter(user=user_id)
        return self.filter(Q(owner=user_id) | Q(group__in=groups))


class Project(models.Model):
    """Only its owner changes it. A chat in it is its own author's, as any chat is."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "projects")
    name = models.CharField(max_length=limits.PROJECT_NAME_CHARS)
    instructions = models.TextField(blank=True)
    files = models.ManyToManyField(Attachment, related_name="projects")
    group = models.ForeignKey(Group, models.SET_NULL, "+", null=True, blank=True)

    # What a new chat starts with.
    model = models.TextField(blank=True)  # the key of an offer
    tools = models.JSONField(default=list)

    created_at = models.DateTimeField(auto_now_add=True)
    changed_at = models.DateTimeField(auto_now=True)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ["name", "created_at"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Project {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.id])
