"""Schemas for those who would rather not write one."""

import json
from typing import Any

from django.utils.translation import gettext_lazy as _

_TEXT = {"type": "string"}


def _object(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


_PRESETS = {
    "summary": (_("Summary"), _object(title=_TEXT, summary=_TEXT, points=_list(_TEXT))),
    "tasks": (
        _("Tasks"),
        _object(tasks=_list(_object(task=_TEXT, owner=_TEXT, due=_TEXT))),
    ),
    "comparison": (
        _("Comparison"),
        _object(
            options=_list(_object(name=_TEXT, pros=_TEXT, cons=_TEXT)), verdict=_TEXT
        ),
    ),
}

CHOICES = [(key, label) for key, (label, _schema) in _PRESETS.items()]
SCHEMAS = {
    key: json.dumps(schema, indent=2) for key, (_label, schema) in _PRESETS.items()
}
