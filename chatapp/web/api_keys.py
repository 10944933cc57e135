"""A user's keys to the API, and what each has used."""

from typing import NamedTuple
from uuid import UUID, uuid4

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.addresses import public_address
from chatapp.api_keys import keys
from chatapp.api_keys.models import Key
from chatapp.spending import allowances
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
    user, secret, error = user_of(request), "", ""
    if request.method == "POST":
        form = KeyForm(request.POST)
        try:
            if not form.is_valid():
                raise keys.KeyRefusedError(first_error(form))
            secret = keys.create(
                user, form.cleaned_data["name"], form.cleaned_data["id"]
            )
        except keys.KeyRefusedError as refusal:
            error = str(refusal)
    context = {
        "keys": _listed_for(user),
        "is_admitted": keys.admits(user.id),
        "address": public_address(request, "/v1"),
        "new_id": uuid4(),
        "name_chars": limits.API_KEY_NAME_CHARS,
        "secret": secret,
        "error": error,
    }
    return render(request, "settings/keys.html", context, status=400 if error else 200)


@require_POST
def revoke(request: HttpRequest, key_id: UUID) -> HttpResponse:
    key = get_object_or_404(user_of(request).api_keys, id=key_id)
    keys.revoke(key, Reason.USER_CANCEL)
    return redirect("settings-keys")


def _listed_for(user: User) -> list[Listed]:
    """A revoked key stays for as long as it is a part of this month's usage."""
    month = allowances.periods()["monthly"][0]
    own = user.api_keys.exclude(revoked_at__lt=month)
    listed = [Listed(key, allowances.used(key.usage.all(), month)) for key in own]
    return [it for it in listed if not it.key.revoked_at or it.month["tokens"]]
