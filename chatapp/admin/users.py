"""Accounts and their allowances."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp.accounts.links import new_password_link
from chatapp.accounts.models import User
from chatapp.chat import keeping
from chatapp.review.access import admin_page
from chatapp.spending.models import Allowance

_LIMITS: list[Any] = [
    Allowance.LIMITS[0:2],
    Allowance.LIMITS[2:4],
    Allowance.LIMITS[4:6],
]


class InvitationForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "groups"]
        widgets = {"groups": forms.CheckboxSelectMultiple}
        help_texts = {"username": "", "groups": ""}

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exists():  # as in signing in
            raise self.instance.unique_error_message(User, ["username"])
        return name


class OwnAllowance(admin.StackedInline):  # type: ignore[type-arg]
    model = Allowance
    fields = [*_LIMITS, "ignores_defaults"]
    verbose_name_plural = _("allowance")


class StateFilter(admin.SimpleListFilter):
    title, parameter_name = _("State"), "state"
    _STATES = {
        "active": (_("Active"), {"is_active": True}),
        "waiting": (_("Waiting for approval"), {"awaits_approval": True}),
        "disabled": (_("Disabled"), {"is_active": False, "awaits_approval": False}),
    }

    def lookups(self, *_args: Any) -> list[tuple[str, Any]]:
        return [(key, label) for key, (label, _rule) in self._STATES.items()]

    def queryset(self, request: HttpRequest, users: QuerySet[User]) -> QuerySet[User]:
        _label, rule = self._STATES.get(self.value() or "", ("", {}))
        return users.filter(**rule)


@admin.register(User)
class Users(UserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "email", "state", "teams", "is_superuser", "last_login"]
    list_filter = [StateFilter, "is_superuser", "groups"]
    actions = ["enable", "disable", "reset"]
    change_list_template = "admin/users.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def get_inlines(self, request: HttpRequest, obj: User | None) -> list[Any]:
        return [OwnAllowance] if obj else []

    def get_urls(self) -> list[URLPattern]:
        invite = self.admin_site.admin_view(self.invite)
        return [path("invite/", invite, name="invite"), *super().get_urls()]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """A filter in the address would read a user's words, a guess at a time."""
        is_private = lookup.startswith(("instructions", "conversations", "attachments"))
        return not is_private and super().lookup_allowed(lookup, value, request)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Nobody can lock themselves out, so there is always an admin."""
        return ["is_active", "is_staff", "is_superuser"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: User, *args: Any) -> None:
        obj.awaits_approval &= not obj.is_active
        obj.is_staff |= obj.is_superuser  # or they could not open these pages
        super().save_model(request, obj, *args)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would load and list every message."""
        lines = [
            gettext("%(user)s, with all their chats and files") % {"user": user}
            for user in objs
        ]
        lacking = {gettext("your own account")} if request.user in objs else set()
        return lines, {self.opts.verbose_name_plural: len(lines)}, lacking, []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        keeping.delete_account(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            keeping.delete_account(user)

    @admin.display(description=_("State"), ordering="is_active")
    def state(self, user: User) -> str:
        if user.awaits_approval:
            return gettext("Waiting for approval")
        if not user.is_active:
            return gettext("Disabled")
        has_been_in = user.last_login or user.has_usable_password()
        return gettext("Active") if has_been_in else gettext("Not signed in yet")

    @admin.display(description=_("groups"))
    def teams(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all())

    @admin.action(description=_("Approve or enable"), permissions=["change"])
    def enable(self, request: HttpRequest, users: QuerySet[User]) -> None:
        self._set_active(request, users, active=True)

    @admin.action(description=_("Disable"), permissions=["change"])
    def disable(self, request: HttpRequest, users: QuerySet[User]) -> None:
        self._set_active(request, users, active=False)

    @admin.action(description=_("Reset password, by link"), permissions=["change"])
    def reset(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse | None:
        others = self._others(request, users)
        for user in others:
            self.log_change(request, user, "Reset the password.")
        return self._links(request, others) if others else None

    def invite(self, request: HttpRequest) -> HttpResponse:
        if not (
            self.has_add_permission(request) and self.has_change_permission(request)
        ):
            raise PermissionDenied
        form = InvitationForm(request.POST or None)
        if not form.is_valid():
            return admin_page(
                request, "admin/invite.html", _("Invite by link"), form=form
            )
        user = form.save()
        self.log_addition(request, user, "Invited.")
        return self._links(request, [user])

    def _links(self, request: HttpRequest, users: list[User]) -> HttpResponse:
        links = [(user, new_password_link(request, user)) for user in users]
        title = _("Links that set a password")
        return admin_page(request, "admin/links.html", title, links=links)

    def _set_active(
        self, request: HttpRequest, users: QuerySet[User], *, active: bool
    ) -> None:
        others = self._others(request, users)
        for user in others:  # one by one, since saving is what ends their answers
            user.is_active, user.awaits_approval = active, False
            user.save(update_fields=["is_active", "awaits_approval"])
            self.log_change(request, user, "Enabled." if active else "Disabled.")
        messages.success(request, gettext("Accounts changed: %d.") % len(others))

    def _others(self, request: HttpRequest, users: QuerySet[User]) -> list[User]:
        if request.user in users:
            messages.warning(request, gettext("Your own account was left as it is."))
        return [user for user in users if user != request.user]


@admin.register(Allowance)
class Allowances(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["whose", *Allowance.LIMITS, "ignores_defaults"]
    list_select_related = ["user"]
    ordering = [F("user__username").asc(nulls_first=True)]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj and not obj.user:
            fields, blank = _LIMITS, _("A blank limit means no limit.")
        else:
            fields = ["user", *_LIMITS, "ignores_defaults"]
            blank = _("A blank limit is the default's.")
        return [(None, {"fields": fields, "description": blank})]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        is_defaults = obj and not obj.user
        return not is_defaults and super().has_delete_permission(request, obj)

    @admin.display(description=_("user"))
    def whose(self, allowance: Allowance) -> str:
        return str(allowance)
