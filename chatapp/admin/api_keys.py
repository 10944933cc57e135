"""Who may use the API, and everyone's keys."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from chatapp.admin.catalog_forms import ChangesOnlyForm, GroupCheckboxes
from chatapp.admin.policies import PolicyAdmin
from chatapp.api_keys import keys
from chatapp.api_keys.models import Key, Policy
from streaming.reasons import Reason


class AccessForm(ChangesOnlyForm):
    class Meta:
        widgets = {"groups": GroupCheckboxes}


@admin.register(Policy)
class Access(PolicyAdmin):
    form = AccessForm
    fields = ["audience", "groups"]


@admin.register(Key)
class Keys(admin.ModelAdmin):  # type: ignore[type-arg]
    actions = ["revoke"]
    list_display = ["name", "owner", "ending", "created_at", "revoked_at"]
    fields = readonly_fields = list_display  # type: ignore[assignment]
    list_select_related = ["owner"]
    search_fields = ["name", "owner__username", "ending"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.action(description=_("Revoke"), permissions=["change"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[Key]) -> None:
        for key in chosen:
            keys.revoke(key, Reason.ADMIN_CANCEL)
        count = len(chosen)
        done = ngettext("%d key is revoked.", "%d keys are revoked.", count)
        self.message_user(request, done % count)
