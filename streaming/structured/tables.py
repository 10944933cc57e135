"""Arrays of objects, as tables and as CSV."""

import csv
import io
import json
import re
from typing import Any, NamedTuple

from streaming import limits

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")


class Table(NamedTuple):
    columns: list[str]
    rows: list[dict[str, Any]]


def as_table(value: Any) -> Table | None:
    if not (isinstance(value, list) and all(isinstance(row, dict) for row in value)):
        return None
    columns = list(dict.fromkeys(name for row in value for name in row))
    fits = 0 < len(columns) <= limits.TABLE_COLUMNS
    # Objects that share few names would make a grid far larger than their text.
    is_dense = len(columns) * len(value) <= 16 * sum(len(row) + 1 for row in value)
    return Table(columns, value) if fits and is_dense else None


def main_table(value: Any) -> Table | None:
    """The value itself, or its one table: providers want an object at the top."""
    members = value.values() if isinstance(value, dict) else [value]
    tables = list(filter(None, map(as_table, members)))
    return tables[0] if len(tables) == 1 else None


def as_csv(table: Table) -> str:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_cell, table.columns))
    for row in table.rows:
        writer.writerow(_cell(row.get(name)) for name in table.columns)
    return output.getvalue()


def as_words(value: Any) -> str:
    return value if isinstance(value, str) else _as_json(value)


def _as_json(value: Any) -> str:
    """As `json.dumps`, which can write a number only by rounding it to a float."""
    if isinstance(value, dict):
        fields = [f"{_as_json(name)}: {_as_json(v)}" for name, v in value.items()]
        return "{" + ", ".join(fields) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_json, value)) + "]"
    if isinstance(value, str | bool | None):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


def _cell(value: Any) -> str:
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"  # or a spreadsheet would run it
    return "" if value is None else as_words(value)
