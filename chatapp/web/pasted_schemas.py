"""Checking a schema that a user has pasted."""

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from chatapp.connections import release_connection
from chatapp.web.stored_wording import translate_problem
from streaming.structured.lookalikes import looks_like_schema, wrapping_key
from streaming.structured.parsing import parse
from streaming.structured.validation import problem_with_schema

_SAMPLE = '{"type": "object", "properties": {"name": {"type": "string"}}}'


def validate_schema(text: str, owner_id: int | None = None) -> None:
    try:
        value = parse(text)
    except ValueError as error:
        raise ValidationError(_unusable(f"JSON: {error}")) from None
    if key := wrapping_key(value):
        raise ValidationError(gettext('Paste only what is under "%s".') % key)
    if not isinstance(value, dict | list):
        raise ValidationError(gettext("A schema must be a JSON object."))
    if value != {} and not looks_like_schema(value):  # {} asks for any JSON
        example = gettext("This looks like an example of an answer, not a schema.")
        raise ValidationError(f"{example} {_advice()}")
    release_connection()
    if problem := problem_with_schema(text, owner=owner_id):
        if "properties" in value:
            raise ValidationError(_unusable(problem))
        # It may be an example after all, as {"title": "Dune", "type": "book"} is.
        raise ValidationError(f"{_unusable(problem)}. {_advice()}")


def _unusable(problem: str) -> str:
    return gettext("This schema cannot be used. %s") % translate_problem(problem)


def _advice() -> str:
    advice = gettext("A schema gives each field's type, not an example value: %s")
    return advice % _SAMPLE
