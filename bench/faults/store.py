"""Reading answers straight from the database, in plain SQL."""

import json
import math
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import psycopg

from bench.faults.evidence import PATIENCE, Row

# One statement, so one snapshot. A running answer's text is in its chunks.
_MESSAGES = """
SELECT m.id, m.parent_id, m.role, m."cursor", m.status, m.reason,
       CAST(m.created_at AS text), CAST(m.ended_at AS text),
       CAST(m.parts AS text), CAST(c.delta AS text)
FROM chat_message m
LEFT JOIN chat_chunk c ON c.message_id = m.id AND m.status = 'streaming'
WHERE m.id >= {first_id:d}
ORDER BY m.id, c.sequence
"""


def read_answers(url: str, first_id: int = 0) -> dict[int, Row]:
    """One whose question is older than `first_id` has a blank in its place."""
    rows: dict[int, Row] = {}
    questions: dict[int, str] = {}
    found = _query(url, _MESSAGES.format(first_id=first_id))
    for head, records in groupby(found, key=lambda record: record[:-1]):
        id_, parent, role, cursor, status, reason, began, ended, stored = head
        parts = json.loads(stored) + [json.loads(it[-1]) for it in records if it[-1]]
        text = "".join(part["text"] for part in parts if part["kind"] == "text")
        questions[id_] = text if role == "user" else questions.get(parent, "")
        if role == "assistant":
            rows[id_] = Row(
                *(questions[id_], cursor, status, reason, text),
                began=_seconds(began),
                ended=_seconds(ended),
                has_call=any(part["kind"] == "tool-call" for part in parts),
                sources=tuple(it["url"] for it in parts if _is_own_source(it)),
            )
    return rows


def _is_own_source(part: dict[str, Any]) -> bool:
    """A round also lists those of the rounds before it, which have no place in it."""
    return part["kind"] == "source" and part["at"] is not None


def _query(url: str, sql: str) -> list[Any]:
    if not url.startswith("sqlite:"):
        with psycopg.connect(url) as postgres:
            return postgres.execute(sql).fetchall()
    # Read-only, so that it does none of the server's recovery or checkpoints for it.
    address = f"file:{url.removeprefix('sqlite:///')}?mode=ro"
    with closing(sqlite3.connect(address, PATIENCE, uri=True)) as sqlite:
        return sqlite.execute(sql).fetchall()


def _seconds(stored: str | None) -> float:
    if stored is None:
        return math.inf
    moment = datetime.fromisoformat(stored)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
