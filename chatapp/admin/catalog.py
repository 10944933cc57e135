"""Providers and models."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import DecimalField, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from chatapp.admin.catalog_forms import KnownFactsForm, ProfileForm, ProviderForm
from chatapp.admin.prices import IN_CURRENCY, warn_of_unpriced_models
from chatapp.catalog import connection_test, keys, menu
from chatapp.catalog.models import LOCAL, ModelProfile, Provider
from chatapp.live.requests import Refusal
from chatapp.review.wording import describe_reason
from chatapp.web import wording
from chatapp.web.access import user_of
from streaming import limits
from streaming.reasons import StreamError

_SEARCH_FIELDS = ["searches", "search_price"]
_DELETING_OPENS = _(
    "This deletes only the rules. While its provider offers all its models, everyone "
    "can then use the model. To withdraw a model, untick “Enabled”."
)
_DELETING_WOULD_OPEN = _(
    "Deleting a restricted model's rules would open it to everyone, since its provider "
    "offers all its models. To withdraw it, untick “Enabled”."
)


def _failure(row: object, error: StreamError) -> str:
    """The detail is the provider's own."""
    detail = error.detail[: limits.PROBLEM_CHARS]
    return f"{row}: {describe_reason(error.reason)} {detail}"


class Testable(admin.ModelAdmin):  # type: ignore[type-arg]
    """With "Test connection", as an action and as a button on the form."""

    actions = ["test"]
    change_form_template = "admin/testable_form.html"

    def test_connection(self, request: HttpRequest, row: Any) -> str:
        raise NotImplementedError

    @admin.action(description=_("Test connection"), permissions=["change"])
    def test(self, request: HttpRequest, rows: Any) -> None:
        for row in rows:
            try:
                messages.success(
                    request, f"{row}: {self.test_connection(request, row)}"
                )
            except StreamError as error:
                messages.error(request, _failure(row, error))

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        # Afterwards, since the form's transaction would hold up every running answer.
        response = super().changeform_view(request, *args, **kwargs)
        if saved := getattr(response, "to_test", None):
            self.test(request, [saved])
        return response

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: str | None = None
    ) -> HttpResponse:
        return self._to_test(request, obj) or super().response_add(
            request, obj, post_url_continue
        )

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return self._to_test(request, obj) or super().response_change(request, obj)

    def _to_test(self, request: HttpRequest, saved: Any) -> HttpResponse | None:
        if "_test" not in request.POST:
            return None
        response = redirect(f"admin:catalog_{self.opts.model_name}_change", saved.id)
        response.to_test = saved  # type: ignore[attr-defined]
        return response


@admin.register(Provider)
class Providers(Testable):
    form = ProviderForm
    change_list_template = "admin/providers.html"
    list_display = ["name", "address", "key_state", "is_enabled", "offers_all"]
    actions = ["test", "add_models"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        connection = ["protocol", "base_url", "key"]
        if obj and obj.is_from_environment:
            connection = ["address", "key_state"]
        elif obj:
            connection += ["key_state", "drop_key"]
        return ["name", *connection, "is_enabled", "offers_all", *_SEARCH_FIELDS]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name", "address", "key_state"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Without its rows, a provider of the environment's is open to everyone."""
        is_fixed = obj and obj.is_from_environment
        return not is_fixed and super().has_delete_permission(request, obj)

    def test_connection(self, request: HttpRequest, row: Provider) -> str:
        count = len(connection_test.list_models(row))
        return gettext("It works. Models listed: %d.") % count

    def has_models_permission(self, request: HttpRequest) -> bool:
        may_add = request.user.has_perm("catalog.add_modelprofile")
        return may_add and self.has_change_permission(request)

    @admin.action(
        description=_("Add its models, to set them up"), permissions=["models"]
    )
    def add_models(self, request: HttpRequest, rows: QuerySet[Provider]) -> None:
        for row in rows:
            try:
                names = connection_test.list_models(row, prefer_named=True)
            except StreamError as error:
                messages.error(request, _failure(row, error))
                continue
            # This must offer nothing that was not on offer.
            added = (
                ModelProfile(
                    provider=row, name=name, is_enabled=row.offers_all, was_listed=True
                )
                for name in names
            )
            ModelProfile.objects.bulk_create(added, ignore_conflicts=True)
            done = gettext("Its models are now under Models: %d.") % len(names)
            messages.success(request, f"{row}: {done}")

    @admin.display(description=_("base URL"))
    def address(self, row: Provider) -> str:
        if row.name == LOCAL and row.is_from_environment:
            return gettext("On this machine")
        if row.is_from_environment:
            return gettext("Set in the environment")
        return row.base_url or gettext("No longer set in the environment")

    @admin.display(description=_("API key"))
    def key_state(self, row: Provider) -> str:
        if row.is_from_environment and row.name != LOCAL:
            return gettext("Set in the environment")
        if keys.unseal(row.sealed_key) is None:
            return gettext("Unreadable, since SECRET_KEY has changed. Enter it again.")
        return gettext("Stored, encrypted") if row.sealed_key else gettext("None")


def _whole_menu(request: HttpRequest) -> menu.Menu:
    """Once for a request."""
    if "whole_menu" not in vars(request):
        vars(request)["whole_menu"] = menu.Menu(user_of(request), of_anyone=True)
    whole: menu.Menu = vars(request)["whole_menu"]
    return whole


def _knowing(request: HttpRequest, form: Any) -> Any:
    """The admin makes a form's class anew for each request."""
    form.offers = _whole_menu(request).offers
    return form


class RowForm(KnownFactsForm):
    """A field in a list has no label beside it, so it carries its own name."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = f"{self.instance.name}: {field.label}"


@admin.register(ModelProfile)
class Models(Testable):
    form = ProfileForm
    change_list_template = "admin/models.html"
    list_display = [
        *("name", "provider", "is_enabled", "open_to"),
        *("input_price", "output_price"),
    ]
    list_editable = ["is_enabled", "input_price", "output_price"]
    formfield_overrides = {
        DecimalField: {"widget": forms.TextInput({"size": 8, "inputmode": "decimal"})}
    }
    list_filter = ["provider", "is_enabled"]
    search_fields = ["name", "display_name"]
    fieldsets = [
        (None, {"fields": ["provider", "name", "display_name"]}),
        (
            _("Access"),
            {"fields": ["is_enabled", "is_default", "is_restricted", "groups"]},
        ),
        (
            _("Limits"),
            {"fields": ["context_tokens", "output_tokens", "output_parameter"]},
        ),
        (
            _("Abilities"),
            {
                "fields": [
                    *("takes_images", "takes_tools", "takes_schemas"),
                    *("is_double_escaped", "allowed_parameters"),
                ]
            },
        ),
        (
            _("Prices for a million tokens"),
            {
                "fields": [
                    "input_price",
                    "output_price",
                    "cached_price",
                    "cache_write_price",
                ],
                "description": IN_CURRENCY,
            },
        ),
    ]

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(require_POST(self.set_default))
        own = path("default/", view, name="catalog_modelprofile_default")
        return [own, *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        everything = _whole_menu(request)
        warn_of_unpriced_models(request)
        context = {
            "offers": [o for o in everything.offers.values() if o.profile.is_enabled],
            "default": everything.default,
            "currency_note": IN_CURRENCY,
            "may_set_default": self.has_change_permission(request),
        }
        return super().changelist_view(request, context)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        _whole_menu(request)  # it may wait for a provider, so before the transaction
        return super().changeform_view(request, *args, **kwargs)

    def set_default(self, request: HttpRequest) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        key = request.POST.get("model", "")
        offer = _whole_menu(request).offers.get(key)
        if key and not offer:
            messages.error(request, wording.REFUSALS[Refusal.MODEL_GONE])
        else:
            menu.set_default(offer)
            chosen = key or gettext("Automatic")
            messages.success(request, gettext("The default model is now: %s") % chosen)
        return redirect("admin:catalog_modelprofile_changelist")

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return _knowing(request, super().get_form(request, *args, **kwargs))

    def get_changelist_form(self, request: HttpRequest, **kwargs: Any) -> Any:
        form = super().get_changelist_form(request, form=RowForm, **kwargs)
        return _knowing(request, form)

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelProfile]:
        profiles = super().get_queryset(request)
        return profiles.select_related("provider").prefetch_related("groups")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Under another name, its rules would leave the model that they are for."""
        return ["provider", "name"] if obj else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *deleted, protected = super().get_deleted_objects(objs, request)
        still_offered = [row for row in objs if row.provider.offers_all]
        if restricted := [str(row) for row in still_offered if row.is_restricted]:
            messages.error(request, _DELETING_WOULD_OPEN)
        elif still_offered and "post" not in request.POST:
            messages.warning(request, _DELETING_OPENS)
        return *deleted, [*protected, *restricted]

    def save_model(
        self, request: HttpRequest, obj: ModelProfile, form: Any, change: bool
    ) -> None:
        if obj.is_default:
            ModelProfile.objects.update(is_default=False)
        super().save_model(request, obj, form, change)

    def test_connection(self, request: HttpRequest, row: ModelProfile) -> str:
        waited = connection_test.ask(row, user_of(request))
        return gettext("It works. The first token took %d ms.") % waited

    @admin.display(description=_("groups"))
    def open_to(self, row: ModelProfile) -> str:
        if names := [group.name for group in row.groups.all()]:
            return ", ".join(names)
        return gettext("Nobody") if row.is_restricted else gettext("Everyone")
