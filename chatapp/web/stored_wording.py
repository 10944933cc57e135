"""Errors that are stored in English, shown in the reader's language.

A call's result goes to the model, and an answer's rendering is shared by all its
readers, so neither can be translated when it is made. Instead a page finds the
template that the English fits, and fills that template's translation with the same
values. What fits none, such as a tool's own error, is shown as it is.
"""

import re
from collections.abc import Iterable
from functools import cache

from django.utils.translation import gettext, gettext_noop

from chatapp.chat.models import Call
from streaming.tools.wording import Failure, Omission

# None of ours is longer, and a tool's long text would be slow to match.
_SENTENCE_CHARS = 2000

_PROBLEMS = [
    gettext_noop("$: the schema could not be applied in time, or refers to itself"),
    gettext_noop("JSON: {problem} at line {line} column {column}"),
]

# What follows the place in a problem. Tests hold these to jsonschema's wording.
_SCHEMA_ERRORS = [
    gettext_noop("{value} is a required property"),
    gettext_noop("{value} is a dependency of {name}"),
    gettext_noop("{value} is not of type {types}"),
    gettext_noop("{value} is not one of {choices}"),
    gettext_noop("{value} was expected"),
    gettext_noop("{value} is less than the minimum of {limit}"),
    gettext_noop("{value} is less than or equal to the minimum of {limit}"),
    gettext_noop("{value} is greater than the maximum of {limit}"),
    gettext_noop("{value} is greater than or equal to the maximum of {limit}"),
    gettext_noop("{value} is not a multiple of {step}"),
    gettext_noop("{value} is too short"),
    gettext_noop("{value} is too long"),
    gettext_noop("{value} should be non-empty"),
    gettext_noop("{value} is expected to be empty"),
    gettext_noop("{value} does not match {pattern}"),
    gettext_noop("{value} is not a 'regex'"),
    gettext_noop("{value} has non-unique elements"),
    gettext_noop("{value} does not have enough properties"),
    gettext_noop("{value} has too many properties"),
    gettext_noop("{value} does not contain items matching the given schema"),
    gettext_noop("{value} is not valid under any of the given schemas"),
    gettext_noop("{value} is valid under each of {schemas}"),
    gettext_noop("{value} should not be valid under {schema}"),
    gettext_noop("{value} is not inside this schema"),
    gettext_noop("{value} does not match any of the regexes: {patterns}"),
    gettext_noop("{value} do not match any of the regexes: {patterns}"),
    gettext_noop("False schema does not allow {value}"),
    gettext_noop("Additional properties are not allowed ({value} was unexpected)"),
    gettext_noop("Additional properties are not allowed ({value} were unexpected)"),
    gettext_noop("Unevaluated properties are not allowed ({value} was unexpected)"),
    gettext_noop("Unevaluated properties are not allowed ({value} were unexpected)"),
    gettext_noop("Additional items are not allowed ({value} was unexpected)"),
    gettext_noop("Additional items are not allowed ({value} were unexpected)"),
    gettext_noop("Unevaluated items are not allowed ({value} was unexpected)"),
    gettext_noop("Unevaluated items are not allowed ({value} were unexpected)"),
    gettext_noop("Expected at most {limit} item but found {count} extra: {value}"),
    gettext_noop("Expected at most {limit} items but found {count} extra: {value}"),
    gettext_noop("Too many items match the given schema (expected at most {limit})"),
    gettext_noop(
        "Too few items match the given schema "
        "(expected at least {limit} but only {count} matched)"
    ),
]

# Why text is not JSON. Tests hold these to jiter's wording.
_SYNTAX_ERRORS = [
    gettext_noop("EOF while parsing a value"),
    gettext_noop("EOF while parsing a string"),
    gettext_noop("EOF while parsing a list"),
    gettext_noop("EOF while parsing an object"),
    gettext_noop("expected value"),
    gettext_noop("expected ident"),
    gettext_noop("expected `:`"),
    gettext_noop("expected `,` or `{bracket}`"),
    gettext_noop("key must be a string"),
    gettext_noop("trailing comma"),
    gettext_noop("trailing characters"),
    gettext_noop("invalid number"),
    gettext_noop("number out of range"),
    gettext_noop("invalid escape"),
    gettext_noop("unexpected end of hex escape"),
    gettext_noop("lone leading surrogate in hex escape"),
    gettext_noop("control character {range} found while parsing a string"),
    gettext_noop("recursion limit exceeded"),
]


def translate_result(call: Call) -> str:
    if call.is_error and (failure := _translate(call.result, Failure)):
        return failure
    lines = call.result.split("\n")
    return "\n".join(
        (line.startswith("[") and _translate(line, Omission)) or line for line in lines
    )


def translate_failure(failure: str) -> str:
    return _translate(failure, Failure) or failure


def translate_problem(problem: str) -> str:
    """Where and why a value fails its schema, or a schema is faulty."""
    place, colon, error = problem.partition(": ")
    if place.startswith("$") and (translated := _translate(error, _SCHEMA_ERRORS)):
        return place + colon + translated
    return _translate(problem, _PROBLEMS + _SYNTAX_ERRORS) or problem


def _translate(text: str, templates: Iterable[str]) -> str | None:
    if len(text) > _SENTENCE_CHARS:
        return None
    fitting = {
        template: match.groupdict()
        for template in templates
        if (match := _pattern(template).fullmatch(text))
    }
    if not fitting:
        return None
    # A quoted value may hold another template's words. The true ones come after it.
    # Of two that start at the same place, the longer is meant.
    template = max(fitting, key=lambda t: (len(fitting[t].get("value", "")), len(t)))
    slots = fitting[template]
    if "problem" in slots:
        slots["problem"] = translate_problem(slots["problem"])
    return gettext(template).format_map(slots)


@cache
def _pattern(template: str) -> re.Pattern[str]:
    slotted = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+)", re.escape(template))
    return re.compile(slotted, re.DOTALL)
