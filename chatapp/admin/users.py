"""Accounts.

Whoever may change an account can sign in as it. So only a superuser gives rights,
or changes an account that has any.
"""

from functools import partial
from typing import Any
from uuid import UUID

from allauth.socialaccount.models import SocialAccount
from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.html import format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp.accounts.models import User
from chatapp.admin import password_links
from chatapp.admin.allowances import OwnAllowance
from chatapp.admin.catalog_forms import GroupCheckboxes
from chatapp.chat import deletion
from chatapp.review.access import admin_page
from chatapp.web.access import user_of


class UniqueNameForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        others = User.objects.exclude(id=self.instance.id)
        if others.filter(username__iexact=name).exists():  # as in signing in
            raise self.instance.unique_error_message(User, ["username"])
        return name


class ChangeForm(UniqueNameForm, UserChangeForm):  # type: ignore[type-arg]
    pass


class InvitationForm(UniqueNameForm):
    class Meta:
        model = User
        fields = ["username", "groups"]
        widgets = {"groups": forms.CheckboxSelectMultiple}
        help_texts = {"username": "", "groups": ""}


def _may_manage(request: HttpRequest, user: User | None) -> bool:
    return user_of(request).is_superuser or not (user and user.has_rights)


def _groups_to_give(request: HttpRequest) -> QuerySet[Group]:
    groups = Group.objects.all()
    return groups if user_of(request).is_superuser else groups.filter(permissions=None)


def _name_at_provider(identity: SocialAccount) -> str:
    data = identity.extra_data
    claims = data.get("userinfo") or data.get("id_token") or data
    return str(claims.get("preferred_username") or claims.get("email") or identity.uid)


def _identities_of(user: User) -> QuerySet[SocialAccount]:
    return user.socialaccount_set.all()  # type: ignore[attr-defined, no-any-return]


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
    form = ChangeForm
    list_display = [
        *("username", "person", "linked_as", "state"),
        *("teams", "is_superuser", "last_login"),
    ]
    search_fields = [*UserAdmin.search_fields, "socialaccount__uid"]
    list_filter = [StateFilter, "is_superuser", "groups"]
    actions = ["enable", "disable", "reset", "unlink"]
    filter_horizontal = ["user_permissions"]
    change_list_template = "admin/users.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return (
            super()
            .get_queryset(request)
            .prefetch_related("groups", "socialaccount_set")
        )

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        has_identities = SocialAccount.objects.exists()
        return [c for c in self.list_display if has_identities or c != "linked_as"]

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        first, *rest = super().get_fieldsets(request, obj)
        if obj and SocialAccount.objects.filter(user=obj).exists():
            how = _("To unlink it, use the action in the list of users.")
            rest.insert(0, (None, {"fields": ["identities"], "description": how}))
        return [first, *rest]

    def get_inlines(self, request: HttpRequest, obj: User | None) -> list[Any]:
        return [OwnAllowance] if obj else []

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("invite/", guarded(self.invite), name="invite"),
            path("links/<uuid:batch>/", guarded(self.links), name="password-links"),
            *super().get_urls(),
        ]

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """A filter in the address would read a user's words, a guess at a time."""
        is_private = lookup.startswith(("instructions", "conversations", "attachments"))
        return not is_private and super().lookup_allowed(lookup, value, request)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        facts = ["identities", "last_login", "date_joined"]
        if not user_of(request).is_superuser:
            return [*facts, "is_staff", "is_superuser", "user_permissions"]
        if obj == request.user:  # none can lock themselves out, so there is always one
            return [*facts, "is_active", "is_staff", "is_superuser"]
        return facts

    def formfield_for_manytomany(
        self, db_field: Any, request: HttpRequest, **kwargs: Any
    ) -> Any:
        if db_field.name == "groups":
            kwargs |= {"queryset": _groups_to_give(request), "widget": GroupCheckboxes}
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _may_manage(request, obj) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        is_allowed = obj != request.user and _may_manage(request, obj)
        return is_allowed and super().has_delete_permission(request, obj)

    def save_model(
        self, request: HttpRequest, obj: User, form: Any, change: bool
    ) -> None:
        obj.awaits_approval &= not obj.is_active
        obj.is_staff |= obj.is_superuser  # or they could not open these pages
        super().save_model(request, obj, form, change)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would load and list every message."""
        lines = [
            gettext("%(user)s, with all their chats and files") % {"user": user}
            for user in objs
        ]
        lacking = {str(u) for u in objs if not self.has_delete_permission(request, u)}
        return lines, {self.opts.verbose_name_plural: len(lines)}, lacking, []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        # Afterwards, since the page's transaction would hold up every running answer.
        transaction.on_commit(partial(deletion.delete_account, obj))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            deletion.delete_account(user)

    @admin.display(description=_("State"), ordering="is_active")
    def state(self, user: User) -> str:
        if user.awaits_approval:
            return gettext("Waiting for approval")
        if not user.is_active:
            return gettext("Disabled")
        has_been_in = user.last_login or user.has_usable_password()
        return gettext("Active") if has_been_in else gettext("Not signed in yet")

    @admin.display(description=_("name and address"), ordering="first_name")
    def person(self, user: User) -> str:
        known = filter(None, [user.get_full_name(), user.email])
        return format_html_join("\n", "<div>{}</div>", ([line] for line in known))

    @admin.display(description=_("single sign-on"))
    def linked_as(self, user: User) -> str:
        return ", ".join(map(_name_at_provider, _identities_of(user)))

    @admin.display(description=_("single sign-on"))
    def identities(self, user: User) -> str:
        """With the provider's own ids, which never change."""
        linked = _identities_of(user)
        return ", ".join(f"{_name_at_provider(one)} ({one.uid})" for one in linked)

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
        for user in users.filter(is_active=False):
            messages.warning(request, gettext("Enable %s first.") % user)
        others = self._manageable(request, users.filter(is_active=True))
        for user in others:
            self.log_change(request, user, gettext("Reset the password."))
        return password_links.issue(request, others) if others else None

    @admin.action(description=_("Unlink single sign-on"), permissions=["change"])
    def unlink(self, request: HttpRequest, users: QuerySet[User]) -> None:
        count, may_be_own = 0, user_of(request).has_usable_password()
        for user in self._manageable(request, users, may_be_own=may_be_own):
            if SocialAccount.objects.filter(user=user).delete()[0]:
                count += 1
                self.log_change(request, user, gettext("Unlinked single sign-on."))
                if user.is_active and not user.has_usable_password():
                    advice = gettext("Reset the password of %s, who now has no way in.")
                    messages.warning(request, advice % user)
        messages.success(request, gettext("Accounts changed: %d.") % count)

    def invite(self, request: HttpRequest) -> HttpResponse:
        if not (
            self.has_add_permission(request) and self.has_change_permission(request)
        ):
            raise PermissionDenied
        form = InvitationForm(request.POST or None)
        form.fields["groups"].queryset = _groups_to_give(request)  # type: ignore[attr-defined]
        if not form.is_valid():
            return admin_page(
                request, "admin/invite.html", _("Invite by link"), form=form
            )
        user = form.save()
        self.log_addition(request, user, gettext("Invited."))
        return password_links.issue(request, [user])

    def links(self, request: HttpRequest, batch: UUID) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        return password_links.show(request, batch)

    def _set_active(
        self, request: HttpRequest, users: QuerySet[User], *, active: bool
    ) -> None:
        others = self._manageable(request, users)
        for user in others:  # one by one, since saving is what ends their answers
            user.is_active, user.awaits_approval = active, False
            user.save(update_fields=["is_active", "awaits_approval"])
            done = gettext("Enabled.") if active else gettext("Disabled.")
            self.log_change(request, user, done)
        messages.success(request, gettext("Accounts changed: %d.") % len(others))

    def _manageable(
        self, request: HttpRequest, users: QuerySet[User], *, may_be_own: bool = False
    ) -> list[User]:
        """Django checks no row's permission for an action."""
        allowed = []
        for user in users:
            if user == request.user and not may_be_own:
                messages.warning(request, _("Your own account was left as it is."))
            elif not _may_manage(request, user):
                messages.warning(request, _("Only a superuser can change %s.") % user)
            else:
                allowed.append(user)
        return allowed
