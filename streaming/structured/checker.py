"""Applying a JSON Schema. This runs in a child process, which `validation.py` asks.

The server imports this module, so jsonschema, which is large, is not at its top.
"""

import json
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from streaming import limits
from streaming.structured.parsing import parse, unfenced
from streaming.text import storable

NOT_APPLIED = "$: the schema could not be applied in time, or refers to itself"


class _WrittenFloat(float):
    """A float that is printed as it was written, so that no message rounds it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


def check(schema: str, value: str | None = None) -> str:
    """What is wrong with the value, or with the schema if there is no value."""
    try:
        parse(schema if value is None else value)
    except ValueError as error:
        return f"JSON: {error}"
    try:
        if value is None:
            problem = problem_with_schema(_load(schema))
        else:
            problem = problem_with_value(_load(schema), _load(value))
    except Exception:  # a reference leads in a circle, or out of the schema
        return NOT_APPLIED
    if len(problem) > 2 * (half := limits.PROBLEM_CHARS // 2):
        problem = f"{problem[:half]} … {problem[-half:]}"  # the value is in the middle
    return storable(problem)


def _load(text: str) -> Any:
    return json.loads(unfenced(text), parse_float=_WrittenFloat)


def problem_with_schema(schema: Any) -> str:
    from jsonschema import SchemaError
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        _validator_class(schema).check_schema(schema)
    except SchemaError as error:
        return f"{error.json_path}: {error.message}"
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    for place, target in _references(schema, "$"):
        try:
            resolver.lookup(target)
        except Unresolvable:
            return f"{place}: {target!r} is not inside this schema"
    problem_with_value(schema, None)  # a schema that only refers to itself fails here
    return ""


def problem_with_value(schema: Any, value: Any) -> str:
    from jsonschema.exceptions import best_match
    from referencing import Registry

    # Without a registry of its own, a validator fetches references.
    validator = _validator_class(schema)(schema, registry=Registry())
    error = best_match(validator.iter_errors(value))
    return f"{error.json_path}: {error.message}" if error else ""


def _validator_class(schema: Any) -> Any:
    from jsonschema import ValidationError
    from jsonschema.validators import Draft202012Validator, extend, validator_for

    def multiple_of(validator: Any, step: Any, value: Any, _: Any) -> Iterator[Any]:
        # In floats, 19.99 is no multiple of 0.01.
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(
            str(step)
        ):
            yield ValidationError(f"{value} is not a multiple of {step}")

    usual = validator_for(schema, Draft202012Validator)
    return extend(usual, {"multipleOf": multiple_of})  # type: ignore[no-untyped-call]


def _references(node: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from _references(item, f"{place}[{index}]")
    elif isinstance(node, dict):
        for name, member in node.items():
            if name in ("$ref", "$dynamicRef") and isinstance(member, str):
                yield place, member
            yield from _references(member, f"{place}.{name}")
