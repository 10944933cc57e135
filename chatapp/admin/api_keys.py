"""Who may use the API, and everyone's keys."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from chatapp.admin.catalog_forms import ChangesOnlyForm, GroupCheckboxes
from chatapp.admin.policies import PolicyAdmin
from chatapp.api_keys import keys
from chatapp.api_keys.models import Audience, Key, Policy
from streaming.reasons import Reason


class AccessForm(ChangesOnlyForm):
    class Meta:
        widgets = {"groups": GroupCheckboxes}

    def clean(self) -> None:
        """Whoever ticks a group means to limit the API, and must not think it done."""
        super().clean()
        data = self.cleaned_data
        has_chosen_groups = "groups" in self.changed_data and data.get("groups")
        if has_chosen_groups and data.get("audience") == Audience.EVERYONE:
            advice = gettext("To limit the API to groups, choose “%s”.")
            self.add_error("audience", advice % Audience.GROUPS.label)


@admin.register(Policy)
class Access(PolicyAdmin):
    form = AccessForm
    fields = ["audience", "groups"]


class StateFilter(admin.SimpleListFilter):
    title = _("State")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("active", gettext("Active")), ("revoked", gettext("Revoked"))]

    def queryset(self, request: HttpRequest, rows: QuerySet[Key]) -> QuerySet[Key]:
        if state := self.value():
            return rows.filter(revoked_at__isnull=state == "active")
        return rows


@admin.register(Key)
class Keys(admin.ModelAdmin):  # type: ignore[type-arg]
    actions = ["revoke"]
    list_display = ["name", "owner", "ending", "created_at", "revoked_at"]
    fields = readonly_fields = list_display  # type: ignore[assignment]
    list_filter = [StateFilter]
    list_select_related = ["owner"]
    search_fields = ["name", "owner__username", "ending"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """It allows revoking, in the list. A key's own page has nothing to save."""
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.action(description=_("Revoke"), permissions=["change"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[Key]) -> None:
        count = len(chosen)
        for key in chosen:
            if not key.revoked_at:
                self.log_change(request, key, gettext("Revoked"))
            keys.revoke(key, Reason.ADMIN_CANCEL)
        done = ngettext("%d key is revoked.", "%d keys are revoked.", count)
        self.message_user(request, done % count)
