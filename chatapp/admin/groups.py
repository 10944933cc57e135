"""Groups. Only a superuser gives them permissions."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin
from django.contrib.auth.models import Group
from django.http import HttpRequest

from chatapp.web.access import user_of

admin.site.unregister(Group)


@admin.register(Group)
class Groups(GroupAdmin):
    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [] if user_of(request).is_superuser else ["permissions"]
