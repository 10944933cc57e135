"""Keeping a page that was opened earlier from undoing what has been saved since."""

from typing import Any

from django import forms
from django.http import QueryDict


class ChangesOnly(forms.BaseForm):
    """A field that was left as the page showed it keeps the value that is stored."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._stored = self.fields.keys() & self.initial.keys() - {"id"}
        for name in self._stored:
            self.fields[name].show_hidden_initial = True
        if isinstance(self.data, QueryDict) and self._is_from_a_page():
            self.data = self._with_empty_initials(self.data)

    @property
    def hidden_initials(self) -> list[str]:
        """For a template that writes out its fields by hand."""
        return [
            self[name].as_hidden(only_initial=True) for name in sorted(self._stored)
        ]

    def untouched(self) -> set[str]:
        if not self._is_from_a_page():
            return set()
        return self._stored.difference(self.changed_data, self.errors)

    def clean(self) -> None:
        super().clean()
        self.cleaned_data |= {name: self.initial[name] for name in self.untouched()}

    def _is_from_a_page(self) -> bool:
        """A script's POST does not say what it saw, so all of it counts."""
        return any(self.add_initial_prefix(name) in self.data for name in self._stored)

    def _with_empty_initials(self, posted: QueryDict) -> QueryDict:
        """A list that was shown empty has no hidden field.

        After an error, Django would write the new ticks there, as if they were stored.
        """
        data = posted.copy()
        for name in self._stored:
            if self.fields[name].hidden_widget is forms.MultipleHiddenInput:
                data.setlistdefault(self.add_initial_prefix(name), [])
        return data
