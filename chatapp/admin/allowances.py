"""The limits on spending: the defaults, and each user's own."""

from typing import Any

from django.contrib import admin
from django.db.models import F
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from chatapp.admin.prices import IN_CURRENCY, warn_of_unpriced_models
from chatapp.spending.models import Allowance

_LIMITS: list[Any] = [
    Allowance.LIMITS[0:2],
    Allowance.LIMITS[2:4],
    Allowance.LIMITS[4:6],
]


class OwnAllowance(admin.StackedInline):  # type: ignore[type-arg]
    model = Allowance
    fieldsets = [
        (None, {"fields": [*_LIMITS, "ignores_defaults"], "description": IN_CURRENCY})
    ]
    verbose_name_plural = _("allowance")


@admin.register(Allowance)
class Allowances(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["whose", *Allowance.LIMITS, "ignores_defaults"]
    list_select_related = ["user"]
    ordering = [F("user__username").asc(nulls_first=True)]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        warn_of_unpriced_models(request)
        return super().changelist_view(request, {"currency_note": IN_CURRENCY})

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        warn_of_unpriced_models(request)
        return super().changeform_view(request, *args, **kwargs)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj and not obj.user:
            fields, blank = _LIMITS, _("A blank limit means no limit.")
        else:
            fields = ["user", *_LIMITS, "ignores_defaults"]
            blank = _("A blank limit is the default's.")
        return [(None, {"fields": fields, "description": f"{blank} {IN_CURRENCY}"})]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        is_defaults = obj and not obj.user
        return not is_defaults and super().has_delete_permission(request, obj)

    @admin.display(description=_("user"))
    def whose(self, allowance: Allowance) -> str:
        return str(allowance)
