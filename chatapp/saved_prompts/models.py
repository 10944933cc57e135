import uuid
from typing import Self

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q

from chatapp import limits


class SavedPrompts(models.QuerySet["SavedPrompt"]):
    def open_to(self, user_id: int) -> Self:
        groups = Group.objects.filter(user=user_id)
        shared = (Q(is_for_everyone=True) | Q(group__in=groups)) & Q(
            owner__is_active=True
        )
        return self.filter(Q(owner=user_id) | shared)


class SavedPrompt(models.Model):
    """It only ever fills a composer, so its user reads it before any model does."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "saved_prompts")
    name = models.CharField(max_length=limits.SAVED_PROMPT_NAME_CHARS)
    text = models.TextField()
    group = models.ForeignKey(Group, models.SET_NULL, "+", null=True)
    is_for_everyone = models.BooleanField(default=False)

    objects = SavedPrompts.as_manager()

    class Meta:
        ordering = ["name"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Saved prompt {self.id}"
