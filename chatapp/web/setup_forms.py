"""How a chat, or all of a user's chats, are set up."""

from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext, gettext_lazy

from chatapp import limits
from chatapp.catalog.menu import Menu
from chatapp.catalog.models import Parameter
from chatapp.stale_forms import ChangesOnly
from chatapp.web import presets
from chatapp.web.forms import EffortField, ProjectField, TitleField, TypedText
from chatapp.web.pasted_schemas import validate_schema
from chatapp.web.switches import ToolsForm
from streaming.structured.parsing import unfenced


def instructions_field(label: Any) -> TypedText:
    too_long = gettext_lazy("Instructions can have up to %(limit_value)d characters.")
    return TypedText(
        label=label,
        required=False,
        max_length=limits.INSTRUCTION_CHARS,
        error_messages={"max_length": too_long},
    )


def _number_field(parameter: Parameter, most: int) -> forms.FloatField:
    wrong = format_lazy(
        gettext_lazy("{name} must be a number from 0 to {most}."),
        name=parameter.label,
        most=most,
    )
    return forms.FloatField(
        label=parameter.label,
        required=False,
        min_value=0,
        max_value=most,
        error_messages=dict.fromkeys(["invalid", "min_value", "max_value"], wrong),
    )


class SetupForm(forms.Form):
    """For a new chat it is a part of the composer."""

    instructions = instructions_field(gettext_lazy("Instructions for this chat"))
    preset = forms.ChoiceField(
        label=gettext_lazy("A ready-made schema"),
        required=False,
        choices=[("", "—"), *presets.CHOICES],
    )
    schema = TypedText(
        label=gettext_lazy("Or your own JSON Schema"),
        required=False,
        max_length=limits.SCHEMA_CHARS,
    )
    temperature = _number_field(Parameter.TEMPERATURE, most=2)
    top_p = _number_field(Parameter.TOP_P, most=1)
    reasoning_effort = EffortField()  # its menu is beside the model's

    def __init__(self, *args: Any, menu: Menu, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._user_id = menu.user_id
        self._offers = menu.offers.values()

    @property
    def parameters(self) -> list[tuple[forms.BoundField, list[str]]]:
        """Each that some model allows, with those models' names."""
        allowed = (
            (self[name], [o.label for o in self._offers if name in o.parameters])
            for name in (Parameter.TEMPERATURE.value, Parameter.TOP_P.value)
        )
        return [(field, models) for field, models in allowed if models]

    @property
    def setup(self) -> dict[str, Any]:
        data = self.cleaned_data
        if Parameter.REASONING_EFFORT not in self.data:
            data[Parameter.REASONING_EFFORT] = self.initial.get(
                Parameter.REASONING_EFFORT
            )
        given = {n: data[n] for n in Parameter.values if data[n] not in (None, "")}
        texts = {name: data[name] for name in ("instructions", "schema")}
        return texts | {"parameters": given}

    def clean_schema(self) -> str:
        # A byte order mark comes along from some files, and cannot be seen to delete.
        schema = unfenced(self.cleaned_data["schema"].removeprefix("\ufeff"))
        preset = presets.SCHEMAS.get(self.cleaned_data.get("preset", ""))
        # Chat options come filled with the chat's own schema, which nobody pasted now.
        if schema in ("", self.initial.get("schema"), preset):
            return preset or schema
        if preset:
            raise forms.ValidationError(
                gettext(
                    "You have chosen a ready-made schema and given your own. "
                    "Clear one of them."
                )
            )
        validate_schema(schema, self._user_id)
        return schema


class OptionsForm(ChangesOnly, SetupForm, ToolsForm):
    title = TitleField()

    project = ProjectField(label=gettext_lazy("Project"))

    def __init__(self, *args: Any, menu: Menu, **kwargs: Any) -> None:
        super().__init__(*args, menu=menu, user_id=menu.user_id, **kwargs)
        ProjectField.fill(self.fields["project"], menu.user_id)

    @property
    def setup(self) -> dict[str, Any]:
        return super().setup | {"tools": self.cleaned_data["tools"]}

    @property
    def is_moved(self) -> bool:
        return "project" in self.data and "project" not in self.untouched()

    def untouched(self) -> set[str]:
        return super().untouched() - ({"schema"} if self["preset"].data else set())
