"""Reading the database with SQL of its own, which no fault can reach."""

import json
import sqlite3

from bench.simulation.evidence import Answer, Evidence, State


class Witness:
    def __init__(self, database: sqlite3.Connection, evidence: Evidence) -> None:
        self._query = database.execute
        self._evidence = evidence
        self._newest = 0
        self.running: dict[int, Answer] = {}

    def state_of(self, answer_id: int) -> State:
        cursor, parts, status, reason = self._query(
            "SELECT cursor, parts, status, reason FROM chat_message WHERE id = ?",
            [answer_id],
        ).fetchone()
        if status == "streaming":
            chunks = self._query(
                "SELECT delta FROM chat_chunk WHERE message_id = ? ORDER BY sequence",
                [answer_id],
            )
            parts = f"[{','.join(delta for (delta,) in chunks)}]"
        texts = (part["text"] for part in json.loads(parts) if part["kind"] == "text")
        return State(cursor, "".join(texts), status, reason)

    def note_commit(self, process: str, now: float, *, is_acknowledged: bool) -> None:
        """Write down the answers that it has begun and ended."""
        for id_, key, round_after in self._query(
            "SELECT id, request_key, "
            "(SELECT answer_id FROM chat_call WHERE runner_id = chat_message.id) "
            "FROM chat_message WHERE id > ? AND role = 'assistant' ORDER BY id",
            [self._newest],
        ):
            is_orphan = not (is_acknowledged or round_after)
            answer = Answer(id_, process, key, round_after, now, is_orphan)
            self._evidence.answers[id_] = self.running[id_] = answer
            self._newest = id_
        rows = self._query("SELECT id FROM chat_message WHERE status = 'streaming'")
        for id_ in self.running.keys() - {id_ for (id_,) in rows}:
            answer = self.running.pop(id_)
            answer.ended_at, answer.first_ending = now, self.state_of(id_)

    def note_the_end(self) -> None:
        evidence = self._evidence
        for answer in evidence.answers.values():
            answer.final = self.state_of(answer.id)
        evidence.queued.update(
            self._query("SELECT request_key, after_id FROM chat_queuedmessage")
        )
        evidence.tool_states.update(
            self._query("SELECT answer_id, state FROM chat_call")
        )
