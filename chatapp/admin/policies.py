"""The page of a setting that is kept as a table of one row."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


class PolicyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, *args: Any) -> HttpResponse:
        """A list of one row would only be in the way."""
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        rows = self.model.objects
        policy = rows.first() or rows.get_or_create(id=1)[0]
        return redirect(f"admin:{self.opts.app_label}_policy_change", policy.id)
