"""The forms for providers and models."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, ClassVar

from django import forms
from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp.catalog import keys, searching, validation
from chatapp.catalog.models import LOCAL, Parameter
from chatapp.catalog.offers import Offer
from chatapp.stale_forms import ChangesOnly
from chatapp.web import wording

_ABILITIES = {"takes_images", "takes_tools", "takes_schemas"}
_AUTOMATIC = {
    True: _("Automatic: yes"),
    False: _("Automatic: no"),
    None: _("Automatic: until it refuses"),
}


class ChangesOnlyForm(ChangesOnly, forms.ModelForm):  # type: ignore[type-arg]
    """Or an old page might enable a model again, or open it to everyone."""


class GroupCheckboxes(forms.CheckboxSelectMultiple):
    class Media:
        js = [forms.Script("review/added-checkbox.js", type="module")]


class KeyedForm(ChangesOnlyForm):
    """For a row with a `sealed_key`, which belongs to its URL."""

    url_field: ClassVar[str]

    key = forms.CharField(
        label=_("API key"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password", "size": 40}),
        validators=[validation.check_key],
        help_text=_("It is never shown again. Leave it blank to keep the stored one."),
    )

    def clean(self) -> None:
        super().clean()
        data, row = self.cleaned_data, self.instance
        stored_url = getattr(row, self.url_field)
        if data.get("key") or data.get("drop_key"):
            row.sealed_key = keys.seal(data.get("key", ""))
        elif row.sealed_key and data.get(self.url_field, stored_url) != stored_url:
            # Or whoever may edit this could have the key sent to a server of theirs.
            self.add_error("key", gettext("For a new URL, enter the key again."))


class ProviderForm(KeyedForm):
    url_field = "base_url"

    drop_key = forms.BooleanField(label=_("Remove the stored key"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "searches" not in self.fields:  # it may only be viewed
            return
        menu: Any = self.fields["searches"].widget
        menu.choices = [("unknown", _("Automatic")), *menu.choices[1:]]
        usual_price = searching.known_search(self.instance)[1]
        self.fields["search_price"].widget.attrs["placeholder"] = usual_price

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name == LOCAL:
            raise forms.ValidationError(gettext("That name is the built-in model's."))
        return name

    def clean_base_url(self) -> str:
        protocol = self.cleaned_data.get("protocol", "openai")
        return validation.checked_base_url(self.cleaned_data["base_url"], protocol)


class KnownFactsForm(ChangesOnlyForm):
    """Each blank field shows what applies in its place."""

    offers: ClassVar[Mapping[str, Offer]] = {}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.offer = self.offers.get(str(self.instance)) if self.instance.id else None
        known = _known_of(self.offer) if self.offer else {}
        for name in known.keys() & self.fields.keys():
            self.fields[name].widget.attrs["placeholder"] = known[name]
        for name in _ABILITIES & self.fields.keys():
            said = getattr(self.offer.facts, name) if self.offer else None
            select: Any = self.fields[name].widget
            select.choices = [("unknown", _AUTOMATIC[said]), *select.choices[1:]]


def _known_of(offer: Offer) -> dict[str, object]:
    known: dict[str, object] = {
        "display_name": offer.facts.label or "",
        "context_tokens": offer.context_tokens,
        "output_tokens": offer.facts.output_tokens or "",
    }
    if (prices := offer.prices) is None:
        return known | dict.fromkeys(["input_price", "output_price"], wording.UNPRICED)
    for name, price in asdict(prices).items():
        known[f"{name}_price"] = f"{float(prices.input if price is None else price):g}"
    return known


class ProfileForm(KnownFactsForm):
    allowed_parameters = forms.MultipleChoiceField(
        label=_("Allowed parameters"),
        choices=Parameter,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "Users can set these for a chat. Reasoning effort is also offered for "
            "models that are known to take it."
        ),
    )

    class Meta:
        widgets = {"groups": GroupCheckboxes}

    def clean(self) -> None:
        super().clean()
        self._check_restriction()
        self._check_output_limit()

    def _check_restriction(self) -> None:
        """Only unticking the box opens a model. A POST that lacks the box does not."""
        data = self.cleaned_data
        if "is_restricted" not in self.changed_data:
            data["is_restricted"] = self.instance.is_restricted
        elif data.get("groups") and not data["is_restricted"]:
            advice = gettext("To open it to everyone, untick its groups too.")
            self.add_error("is_restricted", advice)

    def _check_output_limit(self) -> None:
        known = self.offer and self.offer.facts.context_tokens
        usual = known or settings.TUNING.context_tokens
        context = self.cleaned_data.get("context_tokens") or usual
        if (self.cleaned_data.get("output_tokens") or 0) >= context:
            advice = gettext(
                "It must be below the context size, which holds the chat too."
            )
            self.add_error("output_tokens", advice)
