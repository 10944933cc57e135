"""Keeping a page that was opened earlier from undoing what has been saved since."""

from typing import Any

from django import forms


class ChangesOnly(forms.BaseForm):
    """A field that was left as the page showed it keeps the value that is stored."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._stored = self.fields.keys() & self.initial.keys() - {"id"}
        for name in self._stored:
            self.fields[name].show_hidden_initial = True

    @property
    def hidden_initials(self) -> list[str]:
        """For a template that writes out its fields by hand."""
        return [
            self[name].as_hidden(only_initial=True) for name in sorted(self._stored)
        ]

    def untouched(self) -> set[str]:
        # A script's POST does not say what it saw, so all of it counts.
        if not any(self[name].html_initial_name in self.data for name in self._stored):
            return set()
        return self._stored.difference(self.changed_data, self.errors)

    def clean(self) -> None:
        super().clean()
        self.cleaned_data |= {name: self.initial[name] for name in self.untouched()}
