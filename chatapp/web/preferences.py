"""The sections of the settings that are a user's own choices."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from chatapp.accounts.greeting import announce
from chatapp.accounts.models import User
from chatapp.stale_forms import ChangesOnly
from chatapp.web.access import user_of
from chatapp.web.setup_forms import instructions_field

_SECTIONS = {"general": ("theme", "language"), "instructions": ("instructions",)}


class PreferencesForm(ChangesOnly, forms.Form):
    theme = forms.ChoiceField(
        label=gettext_lazy("Theme"),
        required=False,
        choices=[
            ("", gettext_lazy("As on this device")),
            ("light", gettext_lazy("Light")),
            ("dark", gettext_lazy("Dark")),
        ],
    )
    language = forms.ChoiceField(
        label=gettext_lazy("Language"),
        required=False,
        choices=[("", gettext_lazy("As in the browser")), *settings.LANGUAGES],
    )
    instructions = instructions_field(gettext_lazy("Instructions for every chat"))

    def __init__(self, data: Any, user: User, section: str) -> None:
        """It has a section's fields or, for a post, those that were posted."""
        names = self.base_fields.keys() & (data or _SECTIONS[section])
        super().__init__(data, initial={name: getattr(user, name) for name in names})
        self.fields = {n: field for n, field in self.fields.items() if n in names}


@require_http_methods(["GET", "POST"])
@never_cache
def edit(request: HttpRequest, section: str) -> HttpResponse:
    user = user_of(request)
    form = PreferencesForm(request.POST or None, user, section)
    if not form.is_valid():
        context, status = (
            {"form": form, "section": section},
            400 if form.is_bound else 200,
        )
        return render(request, "settings/preferences.html", context, status=status)
    User.objects.filter(id=user.id).update(**form.cleaned_data)
    if request.headers.get("Sec-Fetch-Dest") != "empty":  # a dialog says so itself
        announce(request, gettext("Saved."))
    return redirect("new-chat")
