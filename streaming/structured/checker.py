"""The process in which schemas are used. `validation.py` starts it.

Standard input holds a schema, or a schema and a value, in a JSON array. It prints
what is wrong with the last of them, and nothing if all is well.
"""

import faulthandler
import json
import sys
from collections.abc import Iterator
from fractions import Fraction
from typing import Any


class _WrittenFloat(float):
    """A float that is printed as it was written, so that no message rounds it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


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


def main() -> None:
    # It ends itself, so that it cannot spin on after a server that was killed.
    faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
    subjects = json.load(sys.stdin.buffer, parse_float=_WrittenFloat)
    check: Any = problem_with_value if len(subjects) == 2 else problem_with_schema
    print(json.dumps(check(*subjects)))


if __name__ == "__main__":
    main()
