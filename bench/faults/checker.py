"""Compares what the model sent, what each tab showed and what is stored.

It shares no code with the server, and nor does anything that gathers its evidence.
Texts are compared word by word, since HTML does not keep the spaces between them.
"""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from bench.faults.evidence import Call, Evidence, Finding, Row, Sighting

Rows = Mapping[int, Row]

_DELTA = re.compile(rb'"content": ("[^"]*")}}]}(\n\n)?')
_FINISH = b'"finish_reason": "stop"}]}'
_FINAL = {"complete", "stopped", "interrupted"}
_BROKEN_LINE = {"upstream_closed", "truncated_record"}
_HARMLESS = {"kill_children", "cut_reader", "stall_reader"}  # they may end no answer


def check(evidence: Evidence, rows: Rows) -> list[Finding]:
    """Every rule, once the faults are over and the service has come to rest."""
    return [
        *_shown_is_stored(evidence.sightings, rows),
        *_tabs_only_gain(evidence.sightings),
        *_a_cursor_is_one_page(evidence.sightings),
        *_stored_is_what_was_sent(evidence.calls, rows),
        *_one_final_state(evidence, rows),
        *_no_needless_ending(evidence.tally("faults"), rows),
        *_one_answer_a_request(evidence.requests, rows),
        *_sockets_are_closed(evidence.calls),
    ]


def check_outage(sightings: Iterable[Sighting], rows: Rows) -> Iterator[Finding]:
    """`rows` were read after the sightings, yet before the server could write again."""
    for seen in sightings:
        row = rows.get(seen.answer_id)
        if not row or seen.cursor > row.cursor or not _begins(row.text, seen.text):
            yield Finding("shown_before_commit", _contrast(seen, row))


def _shown_is_stored(sightings: Iterable[Sighting], rows: Rows) -> Iterator[Finding]:
    for seen in sightings:
        row = rows.get(seen.answer_id)
        if not row or not _begins(row.text, seen.text):
            yield Finding("shown_is_not_stored", _contrast(seen, row))


def _tabs_only_gain(sightings: Iterable[Sighting]) -> Iterator[Finding]:
    latest: dict[tuple[str, int], Sighting] = {}
    for seen in sightings:
        was = latest.get((seen.tab, seen.answer_id), seen)
        if seen.cursor < was.cursor or not _begins(seen.text, was.text):
            yield Finding("taken_back", _contrast(was, seen))
        latest[seen.tab, seen.answer_id] = seen


def _a_cursor_is_one_page(sightings: Iterable[Sighting]) -> Iterator[Finding]:
    """However a tab got there: by loading the page, or by any chain of patches."""
    first: dict[tuple[int, int], Sighting] = {}
    for seen in sightings:
        other = first.setdefault((seen.answer_id, seen.cursor), seen)
        if _state(other) != _state(seen):
            yield Finding("inexact_resume", _contrast(other, seen))


def _stored_is_what_was_sent(calls: Iterable[Call], rows: Rows) -> Iterator[Finding]:
    # No two calls share a word, so an answer's first word names its call.
    unclaimed = {words[0]: call for call in calls if (words := _sent(call))}
    for answer_id, row in rows.items():
        words = row.text.split()
        call = unclaimed.pop(words[0], None) if words else None
        sent = _sent(call) if call and call.question == row.question else []
        detail = f"answer {answer_id} is {_brief(row)}; the model sent {sent[-2:]}"
        if words != sent[: len(words)]:
            yield Finding("stored_is_not_sent", detail)
        elif row.status == "complete":
            if not (call and _FINISH in call.wire and words == sent):
                yield Finding("cut_short_but_complete", detail)
        elif call and row.reason in _BROKEN_LINE and len(words) < _delivered(call):
            yield Finding("tail_dropped", detail)


def _one_final_state(evidence: Evidence, rows: Rows) -> Iterator[Finding]:
    stops = set(evidence.stops)
    for answer_id, row in rows.items():
        detail = f"answer {answer_id} is {_brief(row)}"
        if row.status not in _FINAL:
            yield Finding("never_ended", detail)
        elif (row.status == "complete") == bool(row.reason) or (
            row.status == "stopped" and answer_id not in stops
        ):
            yield Finding("wrong_reason", detail)
    for seen in evidence.sightings:
        stored = rows.get(seen.answer_id)
        if stored and seen.status in _FINAL and _state(seen) != _state(stored):
            yield Finding("two_endings", _contrast(seen, stored))


def _no_needless_ending(faults: Collection[str], rows: Rows) -> Iterator[Finding]:
    """No fault excuses a `server_error`, and the harmless ones excuse nothing."""
    only_harmless = bool(faults) and _HARMLESS.issuperset(faults)
    for answer_id, row in rows.items():
        is_interrupted = row.status == "interrupted"
        if row.reason == "server_error" or (is_interrupted and only_harmless):
            yield Finding("needless_ending", f"answer {answer_id} is {_brief(row)}")


def _one_answer_a_request(requests: Iterable[str], rows: Rows) -> Iterator[Finding]:
    asked, answered = Counter(requests), Counter(r.question for r in rows.values())
    for question in asked | answered:
        if asked[question] != answered[question]:
            counts = f"{asked[question]} requests, {answered[question]} answers"
            yield Finding("not_one_answer_a_request", f"{question!r}: {counts}")


def _sockets_are_closed(calls: Iterable[Call]) -> Iterator[Finding]:
    for call in calls:
        if not call.closed.is_set():
            yield Finding("socket_left_open", f"call {call.serial} of {call.process}")


def _sent(call: Call) -> list[str]:
    """The words of each record whose JSON went out whole."""
    return [json.loads(text).strip() for text, _ in _DELTA.findall(bytes(call.wire))]


def _delivered(call: Call) -> int:
    """How many words the server is sure to have read before the line broke."""
    ends = [end for _, end in _DELTA.findall(bytes(call.wire)) if end]
    return 0 if call.was_reset else len(ends)


def _begins(text: str, start: str) -> bool:
    words = start.split()
    return text.split()[: len(words)] == words


def _state(answer: Row | Sighting) -> tuple[int, str, str, list[str]]:
    return answer.cursor, answer.status, answer.reason, answer.text.split()


def _brief(answer: Row | Sighting) -> str:
    cursor, status, reason, words = _state(answer)
    last = [word[:20] for word in words[-2:]]
    return f"{reason or status} at cursor {cursor}, {len(words)} words ending {last}"


def _contrast(seen: Sighting, other: Row | Sighting | None) -> str:
    where = f"{other.tab} showed" if isinstance(other, Sighting) else "stored is"
    return (
        f"answer {seen.answer_id}: {seen.tab} showed {_brief(seen)}; "
        f"{where} {_brief(other) if other else 'nothing'}"
    )
