"""Search and tools: a switch for each, kept by a chat and for its user's next one."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_lazy

from chatapp.accounts.models import User
from chatapp.catalog import searching
from chatapp.catalog.toolbox import Switch, Toolbox
from chatapp.chat.models import Conversation
from chatapp.projects.models import Project
from chatapp.web.access import user_of

# The composer posts it, since a form says nothing of a switch that is off.
_MARK = "switches"
_GONE = gettext_lazy("%(value)s is not among your tools now. Switch it off.")


class ToolsForm(forms.Form):
    """Its field takes the name of a single tool as well as a switch's value."""

    tools = forms.MultipleChoiceField(
        required=False, error_messages={"invalid_choice": _GONE}
    )

    def __init__(self, *args: Any, user_id: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        toolbox = Toolbox(user_id)
        self._on_offer = {switch.value: switch for switch in toolbox.switches()}
        # What has gone from the offer for now must not cost the chat its choice.
        known = [*searching.SWITCHES, *self._on_offer, *self.initial.get("tools", [])]
        unknown = [name for name in self["tools"].data or [] if name not in known]
        self._available = toolbox.current() | toolbox.picked(unknown)
        field: Any = self.fields["tools"]
        field.choices = [(name, name) for name in [*known, *self._available]]

    @property
    def search_value(self) -> str:
        is_ours = searching.WEB_SEARCH in (self["tools"].value() or [])
        return searching.WEB_SEARCH if is_ours else searching.SEARCH

    @property
    def switches(self) -> list[Switch]:
        """Those on offer, and one for anything else that is on."""
        others = [
            Switch(name, name.removesuffix("__"), self._about(name))
            for name in self.initial.get("tools", [])
            if name not in self._on_offer and name not in searching.SWITCHES
        ]
        return [*self._on_offer.values(), *others]

    def _about(self, name: str) -> str:
        tool = self._available.get(name)
        return tool.description if tool else gettext("Not available now.")


class ComposerSwitches(ToolsForm):
    def __init__(
        self, request: HttpRequest, chat: Conversation | None, project: Project | None
    ) -> None:
        self._user, data = user_of(request), request.POST
        self._is_from_page = _MARK in data
        is_posted = self._is_from_page or "tools" in data
        stored = chat.tools if chat else project.tools if project else []
        super().__init__(
            data if is_posted else None,
            initial={"tools": stored},
            user_id=self._user.id,
        )
        if not chat:
            offered = [searching.SEARCH, *self._on_offer]
            usual = [name for name in self._user.tools if name in offered]
            self.initial["tools"] = list(dict.fromkeys([*stored, *usual]))

    @cached_property
    def has_engine(self) -> bool:
        return searching.engine() is not None

    @property
    def chosen(self) -> Sequence[str] | None:
        """None if the request does not say."""
        return self.cleaned_data["tools"] if self.is_bound else None

    def remember(self) -> None:
        """Only what was switched now, and not what a project or an old chat brings."""
        if not self._is_from_page:
            return
        before, now = set(self.initial["tools"]), set(self.cleaned_data["tools"])
        usual = sorted(set(self._user.tools) - (before - now) | (now - before))
        if usual != self._user.tools:
            User.objects.filter(id=self._user.id).update(tools=usual)
