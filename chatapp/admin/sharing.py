"""Whether users may share chats."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from chatapp.admin.catalog_forms import ChangesOnlyForm
from chatapp.sharing.models import Policy


@admin.register(Policy)
class SharingPolicy(admin.ModelAdmin):  # type: ignore[type-arg]
    form = ChangesOnlyForm
    fields = ["is_allowed"]
    list_display = ["__str__", "is_allowed"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, *args: Any) -> HttpResponse:
        if not Policy.objects.exists():
            Policy.objects.get_or_create(id=1)
        return super().changelist_view(request, *args)
