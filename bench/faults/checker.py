"""Compares what the model sent, what each tab showed and what is stored.

It shares no code with the server, and nor does anything that gathers its evidence.
A page is compared word by word, since HTML keeps neither the markup nor the spaces.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from bench.faults import excuses
from bench.faults.evidence import Call, Evidence, Finding, Row, Sighting
from bench.faults.transcript import Said, said_by, words

Rows = Mapping[int, Row]
Speakers = Mapping[int, Said]  # by the answer that holds their words

_FINAL = {"complete", "stopped", "interrupted"}


def check(evidence: Evidence, rows: Rows, *, is_timed: bool = True) -> list[Finding]:
    """Every rule, once the faults are over and the service has come to rest.

    On a busy machine a stall needs no fault, so there the rules must not be timed.
    """
    speakers, unheard = _match(evidence.calls, rows)
    return [
        *_shown_is_stored(evidence.sightings, rows),
        *_tabs_only_gain(evidence.sightings),
        *_a_cursor_is_one_page(evidence.sightings),
        *_stored_is_what_was_sent(speakers, rows),
        *_no_call_goes_unheard(unheard, rows),
        *_one_final_state(evidence, rows),
        *_one_answer_a_request(evidence, rows),
        *_sockets_are_closed(evidence.calls),
        *excuses.check(evidence, rows, speakers, is_timed=is_timed),
    ]


def check_outage(sightings: Iterable[Sighting], rows: Rows) -> Iterator[Finding]:
    """`rows` were read after the sightings, yet before the server could write again."""
    for seen in sightings:
        row = rows.get(seen.answer_id)
        is_ahead = row and seen.cursor > row.cursor and not seen.is_markdown
        if not row or is_ahead or not _begins(row, seen):
            yield Finding("shown_before_commit", _contrast(seen, row))


def _match(calls: Iterable[Call], rows: Rows) -> tuple[Speakers, list[Said]]:
    """No two calls share a word, so an answer's first word names its call."""
    unheard = {words(it.text)[0]: it for it in map(said_by, calls) if words(it.text)}
    speakers = {}
    for answer_id, row in rows.items():
        first = next(iter(words(row.text)), "")
        if first in unheard and unheard[first].call.question == row.question:
            speakers[answer_id] = unheard.pop(first)
    return speakers, [said for said in unheard.values() if said.delivered]


def _shown_is_stored(sightings: Iterable[Sighting], rows: Rows) -> Iterator[Finding]:
    for seen in sightings:
        row = rows.get(seen.answer_id)
        if not row or not _begins(row, seen):
            yield Finding("shown_is_not_stored", _contrast(seen, row))


def _tabs_only_gain(sightings: Iterable[Sighting]) -> Iterator[Finding]:
    latest: dict[tuple[str, int], Sighting] = {}
    for seen in sightings:
        was = latest.get((seen.tab, seen.answer_id), seen)
        if seen.cursor < was.cursor or not _begins(seen, was):
            yield Finding("taken_back", _contrast(was, seen))
        latest[seen.tab, seen.answer_id] = seen


def _a_cursor_is_one_page(sightings: Iterable[Sighting]) -> Iterator[Finding]:
    """However a tab got there: by loading the page, or by any chain of patches."""

    def page(seen: Sighting) -> tuple[str, str, list[str], list[str]]:
        return seen.status, seen.reason, seen.text.split(), seen.rest.split()

    first: dict[tuple[int, int, bool], Sighting] = {}
    for seen in sightings:
        other = first.setdefault((seen.answer_id, seen.cursor, seen.is_plain), seen)
        if page(other) != page(seen):
            yield Finding("inexact_resume", _contrast(other, seen))


def _stored_is_what_was_sent(speakers: Speakers, rows: Rows) -> Iterator[Finding]:
    for answer_id, row in rows.items():
        said = speakers.get(answer_id)
        text, sources = (said.text, said.sources) if said else ("", ())
        detail = f"answer {answer_id} is {_brief(row)}; the model sent …{text[-40:]!r}"
        if not text.startswith(row.text) or row.sources != sources[: len(row.sources)]:
            yield Finding("stored_is_not_sent", detail)
        elif row.status == "complete":
            if not (
                said and said.has_finish and (row.text, row.sources) == (text, sources)
            ):
                yield Finding("cut_short_but_complete", detail)
        elif said and row.reason in excuses.BROKEN_LINE:
            if len(row.text) < len(said.delivered):
                yield Finding("tail_dropped", detail)
            elif said.delivered_finish:
                yield Finding("whole_but_incomplete", detail)


def _no_call_goes_unheard(unheard: Iterable[Said], rows: Rows) -> Iterator[Finding]:
    """Its words may be missing only from an answer that ended before it saved any."""
    blank = [row for row in rows.values() if not row.text]
    cut = {row.question for row in blank if row.reason in excuses.BROKEN_LINE}
    excused = Counter(r.question for r in blank if r.reason not in excuses.BROKEN_LINE)
    for call, *_ in unheard:
        excused[call.question] -= 1
        if excused[call.question] < 0:
            rule = "tail_dropped" if call.question in cut else "several_calls_spoke"
            yield Finding(
                rule, f"no answer holds call {call.serial}: {call.question!r}"
            )


def _one_final_state(evidence: Evidence, rows: Rows) -> Iterator[Finding]:
    stops = {stop.answer_id for stop in evidence.stops}
    abandoned = set(evidence.abandoned)
    for answer_id, row in rows.items():
        detail = f"answer {answer_id} is {_brief(row)}"
        was_stopped = answer_id in stops or row.question in abandoned
        if row.status not in _FINAL:
            yield Finding("never_ended", detail)
        elif (row.status == "complete") == bool(row.reason) or (
            row.status == "stopped" and not was_stopped
        ):
            yield Finding("wrong_reason", detail)
    for seen in evidence.sightings:
        stored = rows.get(seen.answer_id)
        if stored and seen.status in _FINAL and not _ends_alike(seen, stored):
            yield Finding("two_endings", _contrast(seen, stored))


def _one_answer_a_request(evidence: Evidence, rows: Rows) -> Iterator[Finding]:
    """A round that ends in a call asks for one more."""
    asked, doubtful = Counter(evidence.requests), Counter(evidence.doubtful)
    asked.update(r.question for r in rows.values() if r.has_call and not r.reason)
    answered = Counter(row.question for row in rows.values())
    for question in asked | answered:
        if not 0 <= asked[question] - answered[question] <= doubtful[question]:
            counts = f"{asked[question]} requests, {answered[question]} answers"
            yield Finding("not_one_answer_a_request", f"{question!r}: {counts}")


def _sockets_are_closed(calls: Iterable[Call]) -> Iterator[Finding]:
    for call in calls:
        if not call.closed.is_set():
            yield Finding("socket_left_open", f"call {call.serial} of {call.process}")


def _begins(whole: Row | Sighting, start: Sighting) -> bool:
    if start.is_markdown:
        return whole.text.startswith(start.text)
    shown = words(start.text)
    return words(whole.text)[: len(shown)] == shown


def _ends_alike(seen: Sighting, row: Row) -> bool:
    if (seen.status, seen.reason) != (row.status, row.reason):
        return False
    if seen.is_markdown:
        return seen.text == row.text
    return seen.cursor == row.cursor and words(seen.text) == words(row.text)


def _brief(answer: Row | Sighting) -> str:
    said = answer.text.split()
    last, ending = [word[:20] for word in said[-3:]], answer.reason or answer.status
    return f"{ending} at cursor {answer.cursor}, {len(said)} words ending {last}"


def _contrast(seen: Sighting, other: Row | Sighting | None) -> str:
    where = f"{other.tab} showed" if isinstance(other, Sighting) else "stored is"
    return (
        f"answer {seen.answer_id}: {seen.tab} showed {_brief(seen)}; "
        f"{where} {_brief(other) if other else 'nothing'}"
    )
