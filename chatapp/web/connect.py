"""Connecting a provider in one step, from the chat and back to it."""

import re
from typing import Any
from urllib.parse import urlencode, urlsplit

from django import forms
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from chatapp import limits
from chatapp.accounts.greeting import announce
from chatapp.accounts.repeats import once_per_form
from chatapp.catalog import connecting, validation
from chatapp.catalog.presets import AZURE, PRESETS
from chatapp.web import wording
from chatapp.web.access import user_of
from streaming import limits as stream_limits
from streaming.providers.protocols import PROTOCOLS
from streaming.reasons import Reason, StreamError

_FAILURES = {
    Reason.KEY_REFUSED: gettext_lazy("The provider refused this key."),
    Reason.QUOTA_EXHAUSTED: gettext_lazy(
        "The key is right, but its account has no credit left."
    ),
    Reason.MODEL_UNAVAILABLE: gettext_lazy(
        "The provider does not know that model. Check its name and the address."
    ),
    Reason.UPSTREAM_UNREACHABLE: gettext_lazy(
        "Nothing answers at that address. Check it, and that the server is running."
    ),
    Reason.DEADLINE: gettext_lazy(
        "The model did not answer in time. If it is still loading, try again."
    ),
    Reason.RATE_LIMITED: wording.NOTES[Reason.RATE_LIMITED],
}
_NO_LIST = gettext_lazy(
    "The server lists no model that can chat. Check the address, or name a model."
)
_NO_ANSWER = gettext_lazy("The model did not answer the test question.")


class ConnectForm(forms.Form):
    preset = forms.ChoiceField(
        label=gettext_lazy("Provider"),
        choices=[(name, preset.label) for name, preset in PRESETS.items()],
        initial=next(iter(PRESETS)),
    )
    key = forms.CharField(
        label=gettext_lazy("API key"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "off"}, render_value=True),
        validators=[validation.check_key],
    )
    base_url = forms.CharField(
        label=gettext_lazy("Address"),
        required=False,
        max_length=limits.BASE_URL_CHARS,
        widget=forms.TextInput({"inputmode": "url", "spellcheck": "false"}),
    )
    model = forms.CharField(
        label=gettext_lazy("Model"),
        required=False,
        max_length=limits.MODEL_NAME_CHARS,
        widget=forms.TextInput({"spellcheck": "false"}),
    )

    def clean_base_url(self) -> str:
        name = self.cleaned_data.get("preset")
        if name is None:
            return ""
        preset, typed = PRESETS[name], self.cleaned_data["base_url"]
        if not (typed or preset.base_url):
            raise forms.ValidationError(gettext("This provider needs an address."))
        url = _as_base_url(typed, name) if typed else preset.base_url
        return validation.checked_base_url(url, preset.protocol)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        preset = PRESETS.get(data.get("preset", ""))
        if preset and preset.needs_key and data.get("key") == "":
            self.add_error("key", gettext("This provider needs a key."))
        if data.get("preset") == AZURE and data.get("model") == "":
            self.add_error("model", gettext("Give the name of your deployment."))
        return data


@permission_required(connecting.PERMISSIONS, raise_exception=True)
@sensitive_post_parameters("key")
@once_per_form
@require_http_methods(["GET", "POST"])
@never_cache
def connect(request: HttpRequest) -> HttpResponse:
    form, detail = ConnectForm(request.POST or None), ""
    if form.is_valid():
        try:
            model = connecting.connect(user_of(request), **form.cleaned_data)
        except StreamError as error:
            is_unlisted = isinstance(error, connecting.NoListError)
            cause = _NO_LIST if is_unlisted else _FAILURES.get(error.reason, _NO_ANSWER)
            form.add_error(None, cause)
            detail = error.detail[: stream_limits.PROBLEM_CHARS]
        else:
            done = gettext("Connected: %s answered the test question.")
            announce(request, done % model.partition(":")[2])
            return redirect(f"/?{urlencode({'connected': model})}")
    context = {"form": form, "presets": PRESETS, "detail": detail}
    return render(
        request, "connect.html", context, status=400 if form.is_bound else 200
    )


def _as_base_url(typed: str, preset: str) -> str:
    """What people paste is often the bare server, or a whole endpoint."""
    if re.match(r"(localhost|[\d.]+|[\w.-]+(?=:\d))(:\d+)?(/|$)", typed):
        typed = f"http://{typed}"
    try:
        parts = urlsplit(typed)
    except ValueError:
        return typed
    root, protocol = f"{parts.scheme}://{parts.netloc}", PRESETS[preset].protocol
    if preset == AZURE:
        return f"{root}/openai/v1"
    url, client = typed.rstrip("/"), PROTOCOLS[protocol].client
    for path in client.own_paths:
        url = url.removesuffix(path)
    usual = urlsplit(PRESETS[preset].base_url or client.example_url)
    return root + usual.path if url == root else url
