"""Django's admin, with the review pages in its menu and Holdfast's own sign-in."""

from functools import wraps
from typing import Any

from allauth.account import views as allauth_views
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext_lazy as _

from chatapp.accounts.repeats import once_per_form
from chatapp.admin import home, navigation
from chatapp.review.access import READ_CHATS, SEE_USAGE
from chatapp.web.access import user_of

_PAGES = [
    ("queue", _("Queue"), READ_CHATS),
    ("running", _("Running answers"), READ_CHATS),
    ("chats", _("Chats"), READ_CHATS),
    ("dashboard", _("Dashboard"), SEE_USAGE),
]


class Site(admin.AdminSite):
    site_header = site_title = "Holdfast"
    index_title = _("Home")

    def has_permission(self, request: HttpRequest) -> bool:
        """Joining the Reviewers group is enough, with no staff status besides."""
        return super().has_permission(request) or request.user.has_perm(READ_CHATS)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            if "%00" in request.META["QUERY_STRING"]:  # PostgreSQL cannot filter by it
                raise BadRequest
            try:
                return view(request, *args, **kwargs)
            except OverflowError:  # nor SQLite by a number beyond 64 bits
                raise BadRequest from None

        return super().admin_view(once_per_form(checked), cacheable)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        context = super().each_context(request)
        sections = navigation.sections(context["available_apps"], request.path)
        return context | {"navigation": sections}

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().index(request, home.attention_for(user_of(request)))

    def get_app_list(
        self, request: HttpRequest, app_label: str | None = None
    ) -> list[Any]:
        apps = {app["app_label"]: app for app in super().get_app_list(request)}
        pages = [
            {
                "name": title,
                "object_name": name,
                "admin_url": reverse(f"review:{name}"),
                "view_only": True,
            }
            for name, title, permission in _PAGES
            if request.user.has_perm(permission)
        ]
        if pages := pages + apps.pop("review", {}).get("models", []):
            first = pages[0]["admin_url"]
            review = {"name": _("Review"), "app_label": "review", "app_url": first}
            apps = {"review": review | {"models": pages}} | apps
        return [app for label, app in apps.items() if app_label in (None, label)]

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """One sign-in page for everyone, so that its throttling covers admins too."""
        if not request.user.is_authenticated:
            return redirect_to_login(request.GET.get("next", reverse("admin:index")))
        if not self.has_permission(request):
            raise PermissionDenied
        return redirect("admin:index")

    def logout(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return allauth_views.logout(request)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("account_change_password")
