"""The page of a setting that is kept as a table of one row."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse


class PolicyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, *args: Any) -> HttpResponse:
        if not self.model.objects.exists():
            self.model.objects.get_or_create(id=1)
        return super().changelist_view(request, *args)
