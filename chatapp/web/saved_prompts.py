"""Saved prompts: their section of the settings, and their list for the composer."""

from typing import Any
from uuid import UUID, uuid4

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from chatapp import limits
from chatapp.saved_prompts.models import SavedPrompt
from chatapp.stale_forms import ChangesOnly
from chatapp.web.access import user_of
from chatapp.web.forms import OneLine, TypedText
from chatapp.web.project_forms import groups_to_share_with

_EVERYONE = "everyone"


class SavedPromptForm(ChangesOnly, forms.Form):
    name = OneLine(
        label=gettext_lazy("Name"), max_length=limits.SAVED_PROMPT_NAME_CHARS
    )
    text = TypedText(
        label=gettext_lazy("Prompt"), strip=False, max_length=limits.INSTRUCTION_CHARS
    )
    audience = forms.ChoiceField(label=gettext_lazy("Share with"), required=False)

    def __init__(self, data: Any, prompt: SavedPrompt, *, is_new: bool) -> None:
        audience = _EVERYONE if prompt.is_for_everyone else str(prompt.group_id or "")
        stored = {"name": prompt.name, "text": prompt.text, "audience": audience}
        super().__init__(data, initial={} if is_new else stored)
        self._prompt, self._is_new = prompt, is_new
        groups = groups_to_share_with(prompt.owner, prompt.group_id)
        field: Any = self.fields["audience"]
        field.choices = [
            *(("", gettext("Nobody")), (_EVERYONE, gettext("Everyone"))),
            *groups.values_list("id", "name"),
        ]

    def clean(self) -> None:
        super().clean()
        count = self._prompt.owner.saved_prompts.count()
        if self._is_new and count >= limits.SAVED_PROMPTS:
            too_many = gettext("You can keep up to %d prompts.")
            raise forms.ValidationError(too_many % limits.SAVED_PROMPTS)

    def save(self) -> None:
        data, prompt = self.cleaned_data, self._prompt
        audience = data["audience"]
        values = {"name": data["name"], "text": data["text"]}
        values["is_for_everyone"] = audience == _EVERYONE
        values["group_id"] = int(audience) if audience.isdigit() else None
        prompt.owner.saved_prompts.update_or_create(id=prompt.id, defaults=values)


@require_safe
@never_cache
def section(request: HttpRequest) -> HttpResponse:
    context = {"prompts": _open_to(request), "new_id": uuid4()}
    return render(request, "settings/prompts.html", context)


@require_safe
@never_cache
def for_composer(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    prompts = [
        {
            "name": it.name,
            "text": it.text,
            "by": "" if it.owner == user else it.owner.username,
        }
        for it in _open_to(request)
    ]
    return JsonResponse({"prompts": prompts})


@require_http_methods(["GET", "POST"])
@never_cache
def edit(request: HttpRequest, prompt_id: UUID) -> HttpResponse:
    """A new one's id is chosen with its link, so that saving twice makes one."""
    user, stored = user_of(request), SavedPrompt.objects.filter(id=prompt_id)
    is_new = not stored.exists()
    prompt = (
        SavedPrompt(id=prompt_id, owner=user)
        if is_new
        else get_object_or_404(stored, owner=user)
    )
    if "delete" in request.POST:
        stored.filter(owner=user).delete()
        return redirect("settings-prompts")
    form = SavedPromptForm(request.POST or None, prompt, is_new=is_new)
    if not form.is_valid():
        context, status = (
            {"form": form, "is_new": is_new},
            400 if form.is_bound else 200,
        )
        return render(request, "settings/prompt.html", context, status=status)
    form.save()
    return redirect("settings-prompts")


def _open_to(request: HttpRequest) -> list[SavedPrompt]:
    """The user's own come first."""
    user = user_of(request)
    prompts = SavedPrompt.objects.open_to(user.id).select_related("owner", "group")
    return sorted(prompts, key=lambda it: (it.owner != user, it.name.casefold()))
