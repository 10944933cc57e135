"""A user's keys to the API, and what each has used."""

from typing import NamedTuple
from uuid import UUID, uuid4

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.addresses import public_address
from chatapp.api_keys import keys
from chatapp.api_keys.models import Key
from chatapp.spending import allowances
from chatapp.spending.models import UsageRecord
from chatapp.web.access import user_of
from chatapp.web.forms import OneLine, first_error
from chatapp.web.wording import OUT_OF_DATE
from streaming.reasons import Reason


class KeyForm(forms.Form):
    """Its id comes with the page, so that sending it twice makes one key."""

    id = forms.UUIDField(
        error_messages={"required": OUT_OF_DATE, "invalid": OUT_OF_DATE}
    )
    name = OneLine(
        max_length=limits.API_KEY_NAME_CHARS,
        error_messages={"required": gettext_lazy("Give the key a name.")},
    )


class Listed(NamedTuple):
    key: Key
    month: dict[str, allowances.Amount]


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def section(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    form = KeyForm(request.POST)
    if not form.is_valid():
        return _page(request, error=first_error(form), status=400)
    name, key_id = form.cleaned_data["name"], form.cleaned_data["id"]
    try:
        return _page(request, secret=keys.create(user_of(request), name, key_id))
    except keys.MadeAlreadyError as repeat:
        # After an error's status, the dialog would keep its old list and its spent id.
        return _page(request, name=name, error=str(repeat))
    except keys.KeyRefusedError as refusal:
        return _page(request, name=name, error=str(refusal), status=400)


@require_http_methods(["GET", "HEAD", "POST"])
def revoke(request: HttpRequest, key_id: UUID) -> HttpResponse:
    """It asks first, since programs break at once and nothing brings a key back."""
    key = get_object_or_404(user_of(request).api_keys, id=key_id)
    if request.method == "POST":
        keys.revoke(key, Reason.USER_CANCEL)
    elif not key.revoked_at:
        return render(request, "settings/revoke_key.html", {"key": key})
    return redirect("settings-keys")


def _page(request: HttpRequest, *, status: int = 200, **outcome: str) -> HttpResponse:
    user = user_of(request)
    context = {
        "keys": _listed_for(user),
        "is_admitted": keys.admits(user.id),
        "address": public_address(request, "/v1"),
        "new_id": uuid4(),
        "name_chars": limits.API_KEY_NAME_CHARS,
    }
    return render(request, "settings/keys.html", context | outcome, status=status)


def _listed_for(user: User) -> list[Listed]:
    """A revoked key stays for as long as it is a part of this month's usage."""
    month = allowances.periods()["monthly"][0]
    usage = UsageRecord.objects.filter(api_key=OuterRef("id"), started_at__gte=month)
    shown = user.api_keys.filter(Q(revoked_at=None) | Exists(usage))
    return [Listed(key, allowances.used(key.usage.all(), month)) for key in shown]
