from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext_lazy

from chatapp import limits
from chatapp.live.requests import Refusal
from chatapp.projects.models import Project
from chatapp.web import wording
from streaming.text import storable

_STALE = {"required": wording.OUT_OF_DATE, "invalid": wording.OUT_OF_DATE}


class TypedText(forms.CharField):
    """Mends what could not be stored, and counts a line break as one character."""

    widget = forms.Textarea(attrs={"rows": 4, "dir": "auto"})

    def to_python(self, value: str | None) -> str | None:
        return super().to_python(storable(value or "").replace("\r\n", "\n"))

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {}  # with a `maxlength`, a browser would cut pasted text silently


class OneLine(forms.CharField):
    def to_python(self, value: str | None) -> str | None:
        return super().to_python(" ".join(storable(value or "").split()))


class TitleField(OneLine):
    def __init__(self) -> None:
        super().__init__(label=gettext_lazy("Title"), max_length=limits.TITLE_CHARS)


class IdsField(forms.Field):
    """Any number of ids, under one name."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[UUID]:
        try:
            return [UUID(each) for each in value or []]
        except ValueError:
            raise forms.ValidationError(wording.REFUSALS[Refusal.FILE_GONE]) from None


class EffortField(forms.ChoiceField):
    def __init__(self) -> None:
        super().__init__(required=False, choices=wording.EFFORTS.items())


class ProjectField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def __init__(self, label: Any) -> None:
        super().__init__(
            Project.objects.none(),
            label=label,
            required=False,
            empty_label=gettext_lazy("No project"),
            error_messages={"invalid_choice": wording.REFUSALS[Refusal.PROJECT_GONE]},
        )

    def fill(self: Any, user_id: int) -> None:
        self.queryset = Project.objects.open_to(user_id).defer("instructions")

    def label_from_instance(self, obj: Project) -> str:
        return obj.name


class AnswerForm(forms.Form):
    """What any request for an answer holds. The rules are `start_answer`'s."""

    request_id = forms.UUIDField(error_messages=_STALE)
    model = forms.CharField(required=False)
    reasoning_effort = EffortField()


class SendForm(AnswerForm):
    content = TypedText(required=False, strip=False)
    parent = forms.IntegerField(required=False, error_messages=_STALE)
    attachment = IdsField(required=False)


class EditForm(AnswerForm):
    edited = TypedText(required=False, strip=False)
    # A field named "remove" would hide the form's own method from scripts.
    removed = IdsField(required=False)


class ReportForm(forms.Form):
    note = TypedText(
        label=gettext_lazy("What is wrong with it?"), max_length=limits.NOTE_CHARS
    )


class StreamForm(forms.Form):
    cursor = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    plain = forms.BooleanField(required=False)


def first_error(form: forms.Form) -> str:
    return str(next(iter(form.errors.values()))[0])
