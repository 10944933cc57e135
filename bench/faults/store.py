"""Reading answers straight from the database, in plain SQL."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import Any

import psycopg

from bench.faults.evidence import PATIENCE, Row

# One statement, so one snapshot. A running answer's text is in its chunks.
_ANSWERS = """
SELECT a.id, CAST(q.parts AS text), a."cursor", a.status, a.reason,
       CAST(a.parts AS text), CAST(c.delta AS text)
FROM chat_message a
JOIN chat_message q ON q.id = a.parent_id
LEFT JOIN chat_chunk c ON c.message_id = a.id AND a.status = 'streaming'
WHERE a.role = 'assistant' AND a.id >= {first_id:d}
ORDER BY a.id, c.sequence
"""


def read_answers(url: str, first_id: int = 0) -> dict[int, Row]:
    rows: dict[int, Row] = {}
    chunks: dict[int, str] = defaultdict(str)
    found = _query(url, _ANSWERS.format(first_id=first_id))
    for id_, question, cursor, status, reason, parts, delta in found:
        chunks[id_] += json.loads(delta)["text"] if delta else ""
        text = _text(parts) + chunks[id_]
        rows[id_] = Row(_text(question), cursor, status, reason, text)
    return rows


def _query(url: str, sql: str) -> list[Any]:
    if not url.startswith("sqlite:"):
        with psycopg.connect(url) as postgres:
            return postgres.execute(sql).fetchall()
    # Read-only, so that it does none of the server's recovery or checkpoints for it.
    address = f"file:{url.removeprefix('sqlite:///')}?mode=ro"
    with closing(sqlite3.connect(address, PATIENCE, uri=True)) as sqlite:
        return sqlite.execute(sql).fetchall()


def _text(parts: str) -> str:
    return "".join(part["text"] for part in json.loads(parts))
