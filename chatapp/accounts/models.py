from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    instructions = models.TextField(blank=True)  # for the model, in every chat
    language = models.CharField(max_length=16, blank=True)  # blank: the browser's
    theme = models.CharField(max_length=8, blank=True)  # light or dark, or the device's
    tools = models.JSONField(default=list)  # the switches that a new chat starts with
    awaits_approval = models.BooleanField(default=False)  # and is inactive meanwhile

    @property
    def has_rights(self) -> bool:
        """Beyond chatting, and whether or not the account is enabled."""
        return (
            self.is_superuser
            or self.is_staff
            or self.user_permissions.exists()
            or self.groups.exclude(permissions=None).exists()
        )

    @property
    def is_last_admin(self) -> bool:
        others = User.objects.filter(is_superuser=True, is_active=True)
        return self.is_superuser and not others.exclude(id=self.id).exists()
