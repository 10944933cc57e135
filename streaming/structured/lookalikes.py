"""What people paste in place of a schema: an example, or a request that holds one.

JSON Schema ignores keys that it does not know, so both are valid schemas, which
almost any answer fits. No validator objects to them, so they are told by shape.
"""

from collections.abc import Iterator
from typing import Any

_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")

# Keywords that restrict a value, by what they hold.
_MAPS_OF_SCHEMAS = {"properties", "patternProperties", "dependentSchemas"}
_SCHEMAS = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
}
_REFERENCES = {"$ref", "$dynamicRef", "$recursiveRef"}
_PLAIN_VALUES = {
    *("type", "enum", "const", "pattern", "minLength", "maxLength", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minItems", "maxItems", "uniqueItems", "minContains", "maxContains"),
    *("required", "minProperties", "maxProperties"),
    *("dependentRequired", "dependencies"),
}
_RULES = _MAPS_OF_SCHEMAS | _SCHEMAS | _REFERENCES | _PLAIN_VALUES

# Keywords that restrict nothing: the standard's, and then those of common tools.
_ANNOTATIONS = {
    *("title", "description", "default", "examples", "format", "definitions"),
    *("deprecated", "readOnly", "writeOnly"),
    *("contentEncoding", "contentMediaType", "contentSchema"),
    *("nullable", "example", "discriminator", "externalDocs", "xml", "strict"),
    *("propertyOrdering", "markdownDescription", "enumNames", "errorMessage"),
}

# Where the requests of OpenAI, Anthropic, Google and MCP keep a schema.
_WRAPPING_KEYS = {
    *("schema", "json_schema", "parameters", "input_schema", "inputSchema"),
    *("responseSchema", "response_schema", "responseJsonSchema"),
}


def looks_like_schema(value: Any) -> bool:
    """Whether it was meant as a schema. It may still be a faulty one."""
    if not isinstance(value, dict):
        return False
    rules, inner = value.keys() & _RULES, list(_subschemas(value))
    if rules & _REFERENCES or any(map(looks_like_schema, inner)):
        return True
    if any(map(_is_unknown, value)):
        # One rule could be chance, as in {"name": "Vase", "type": "object"}.
        return _names_a_type(value) and len(rules) > 1
    holds_data = any(_is_unknown(key) for schema in inner for key in schema)
    return bool(rules) and (_names_a_type(value) or not holds_data)


def wrapping_key(value: Any) -> str | None:
    """The key, at any depth, under which something that is no schema holds one."""
    if isinstance(value, list):
        return next(filter(None, map(wrapping_key, value)), None)
    if not isinstance(value, dict) or looks_like_schema(value):
        return None
    for key, member in value.items():
        if key in _WRAPPING_KEYS and looks_like_schema(member):
            return str(key)
    return wrapping_key(list(value.values()))


def _subschemas(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key, member in schema.items():
        if key in _MAPS_OF_SCHEMAS and isinstance(member, dict):
            yield from (each for each in member.values() if isinstance(each, dict))
        elif key in _SCHEMAS:
            yield from (each for each in _as_list(member) if isinstance(each, dict))


def _names_a_type(schema: dict[str, Any]) -> bool:
    return any(name in _TYPES for name in _as_list(schema.get("type")))


def _is_unknown(key: str) -> bool:
    return not (key in _RULES or key in _ANNOTATIONS or key.startswith(("$", "x-")))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
