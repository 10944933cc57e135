"""Setting a project up, and moving chats into and out of it."""

import uuid
from typing import Any

from django import forms
from django.contrib.auth.models import Group
from django.db.models import Q, QuerySet
from django.utils.translation import gettext, gettext_lazy

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog.menu import Menu
from chatapp.chat.models import Conversation
from chatapp.projects.models import Project
from chatapp.stale_forms import ChangesOnly
from chatapp.web import wording
from chatapp.web.forms import IdsField, OneLine, ProjectField
from chatapp.web.setup_forms import instructions_field
from chatapp.web.switches import ToolsForm


class ProjectForm(ChangesOnly, ToolsForm):
    name = OneLine(label=gettext_lazy("Name"), max_length=limits.PROJECT_NAME_CHARS)
    instructions = instructions_field(gettext_lazy("Instructions for its chats"))
    usual_model = forms.ChoiceField(label=gettext_lazy("Usual model"), required=False)
    group = forms.ModelChoiceField(
        Group.objects.none(),
        label=gettext_lazy("Share with"),
        required=False,
        empty_label=gettext_lazy("Nobody"),
    )

    def __init__(self, data: Any, project: Project) -> None:
        stored = {"usual_model": project.model, "group": project.group}
        stored |= {n: getattr(project, n) for n in ("name", "instructions", "tools")}
        initial = stored if project.created_at else {}
        super().__init__(data, initial=initial, user_id=project.owner_id)
        fields: Any = self.fields
        fields["usual_model"].choices = _models(project)
        fields["group"].queryset = groups_to_share_with(project.owner, project.group_id)

    @property
    def values(self) -> dict[str, Any]:
        data = self.cleaned_data
        named = {n: data[n] for n in ("name", "instructions", "tools", "group")}
        return named | {"model": data["usual_model"]}


class NewProjectForm(ProjectForm):
    # Chosen when the form is shown, so that sending it twice makes one project.
    id = forms.UUIDField(
        initial=uuid.uuid4,
        widget=forms.HiddenInput,
        error_messages=dict.fromkeys(["required", "invalid"], wording.OUT_OF_DATE),
    )


class ChosenChatsForm(forms.Form):
    chat = IdsField(error_messages={"required": gettext_lazy("Choose a chat first.")})

    def __init__(self, data: Any, user: User, **options: Any) -> None:
        super().__init__(data, **options)
        self._user = user

    @property
    def chats(self) -> QuerySet[Conversation]:
        return self._user.conversations.of_the_page().filter(
            id__in=self.cleaned_data["chat"]
        )


class MoveForm(ChosenChatsForm):
    to = ProjectField(label=gettext_lazy("Move to"))

    def __init__(self, data: Any, user: User, initial: dict[str, Any]) -> None:
        super().__init__(data, user, initial=initial)
        ProjectField.fill(self.fields["to"], user.id)

    def save(self) -> None:
        self.chats.update(project=self.cleaned_data["to"])


def _models(project: Project) -> list[tuple[str, str]]:
    """One that is away for now must not cost the project its choice."""
    labels = {key: offer.label for key, offer in Menu(project.owner).offers.items()}
    if project.model:
        labels.setdefault(project.model, project.model.partition(":")[2])
    return [("", gettext("Each user's last model")), *labels.items()]


def groups_to_share_with(owner: User, current_id: int | None) -> QuerySet[Group]:
    """Users share with their own groups, and an admin with any."""
    groups = Group.objects.order_by("name")
    if owner.is_superuser:
        return groups
    return groups.filter(Q(user=owner) | Q(id=current_id)).distinct()
