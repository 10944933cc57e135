"""The page that shows new password links, which can be reloaded without making more.

A link opens its account. So it is kept briefly, encrypted, and for one admin only.
"""

from uuid import UUID, uuid4

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from chatapp.accounts.links import new_password_link, still_works
from chatapp.accounts.models import User
from chatapp.catalog import keys
from chatapp.review.access import admin_page

SHOWN_SECONDS = 3600  # time enough to send them


def issue(request: HttpRequest, users: list[User]) -> HttpResponse:
    sealed = {user.id: keys.seal(new_password_link(request, user)) for user in users}
    batch = uuid4()
    cache.set(_key(request, batch), sealed, SHOWN_SECONDS)
    return redirect("admin:password-links", batch)


def show(request: HttpRequest, batch: UUID) -> HttpResponse:
    sealed = cache.get(_key(request, batch), {})
    links = []
    for user in User.objects.filter(id__in=sealed).order_by("username"):
        link = keys.unseal(sealed[user.id])
        links.append((user, link if link and still_works(link, user) else None))
    title = _("Links that set a password")
    return admin_page(request, "admin/links.html", title, links=links)


def _key(request: HttpRequest, batch: UUID) -> str:
    return f"password-links:{request.user.pk}:{batch}"
