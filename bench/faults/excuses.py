"""Whatever went wrong must have a fault that explains it, at that time and place."""

import math
from collections.abc import Collection, Iterator, Mapping

from bench.faults.evidence import Call, Evidence, Finding, Outage, Row, calm_seconds
from bench.faults.transcript import Said, words

BROKEN_LINE = {"upstream_closed", "truncated_record"}
MOST_MEGABYTES = 400
LONGEST_WAIT_SECONDS = 3  # of calm, for a word that the model has sent

_STORAGE = {"restart_postgres", "full_disk", "flood"}
_BLOCKING = {"freeze", *_STORAGE}  # a frozen process may hold another's lock
_DISRUPTIVE = {"kill", *_BLOCKING}
# A pool's dead connections, and a lease that has lapsed, are found a little later.
_AFTERMATH_SECONDS = 3


def check(
    evidence: Evidence,
    rows: Mapping[int, Row],
    speakers: Mapping[int, Said],
    *,
    is_timed: bool,
) -> Iterator[Finding]:
    for answer_id, row in rows.items():
        said = speakers.get(answer_id)
        if not _is_explained(row, said and said.call, evidence, is_timed=is_timed):
            detail = f"answer {answer_id} to {row.question!r} is {row.reason}"
            yield Finding("needless_ending", detail)
        if is_timed and said and _deadline_cost_words(row, said, evidence):
            yield Finding("tail_dropped", f"answer {answer_id}, before its deadline")
    yield from _stops_are_heeded(evidence, rows)
    yield from _plain_text_has_a_cause(evidence, rows)
    for what, began, ended, is_500 in evidence.failures:
        if not _struck(evidence, _BLOCKING if is_500 else _DISRUPTIVE, began, ended):
            yield Finding("needless_failure", what)
    if (peak := max(evidence.megabytes, default=0)) > MOST_MEGABYTES:
        yield Finding("too_much_memory", f"a process took {peak} MiB")
    for answer_id, seconds in waits(evidence, speakers) if is_timed else ():
        if seconds > LONGEST_WAIT_SECONDS:
            yield Finding("long_stall", f"answer {answer_id} was {seconds:.1f} s late")


def waits(
    evidence: Evidence, speakers: Mapping[int, Said]
) -> Iterator[tuple[int, float]]:
    """How much calm time passed until a reader had a step's first word."""
    counts: dict[tuple[str, int], int] = {}
    for seen in evidence.sightings:
        had = counts.get((seen.tab, seen.answer_id), 0)
        has = counts[seen.tab, seen.answer_id] = len(words(seen.text))
        said = speakers.get(seen.answer_id)
        # Half a construct is held back for as long as its model stalls.
        if seen.waited and said and not said.call.was_stalled and had < has:
            since, until = seen.waited
            since = max([since, *said.call.said_at[had : had + 1]])
            outages = _stalling(evidence, said.call.process)
            yield seen.answer_id, calm_seconds(outages, since, until)


def _stalling(evidence: Evidence, process: str) -> list[Outage]:
    """The outages that may hold up an answer which that process runs."""
    return [
        outage
        for outage in evidence.outages
        if outage.kind in _BLOCKING or outage.process == process
    ]


def _deadline_cost_words(row: Row, said: Said, evidence: Evidence) -> bool:
    """A server that waited out a silence has had time to read all that came before."""
    return (
        row.reason == "deadline"
        and said.call.fell_silent
        and len(row.text) < len(said.delivered)
        and not _struck(evidence, {"freeze"}, row.began, row.ended)
    )


def _is_explained(
    row: Row, speaker: Call | None, evidence: Evidence, *, is_timed: bool
) -> bool:
    calls = [speaker] if speaker else _calls_during(row, evidence)

    def struck(*kinds: str) -> bool:
        process = speaker.process if speaker else ""
        return _struck(evidence, kinds, row.began, row.ended, process)

    if row.status != "interrupted" or not row.reason:
        return True  # other rules judge these
    if row.reason in BROKEN_LINE:
        return any(call.was_cut for call in calls)
    if row.reason == "storage_error":
        return struck(*_STORAGE)
    if row.reason == "deadline":
        return not is_timed or struck("freeze") or any(it.was_stalled for it in calls)
    if row.reason == "server_lost":
        return not is_timed or struck(*_DISRUPTIVE)
    return False


def _calls_during(row: Row, evidence: Evidence) -> list[Call]:
    own = (call for call in evidence.calls if call.question == row.question)
    return [call for call in own if row.began <= call.opened_at <= row.ended]


def _stops_are_heeded(evidence: Evidence, rows: Mapping[int, Row]) -> Iterator[Finding]:
    """By its acknowledgement the answer has ended, unless it could not be written."""
    for answer_id, pressed, acknowledged in evidence.stops:
        row = rows.get(answer_id)
        is_late = row and row.ended > acknowledged
        if is_late and not _struck(evidence, _STORAGE, pressed, acknowledged):
            yield Finding("stop_ignored", f"answer {answer_id} went on after its Stop")


def _plain_text_has_a_cause(
    evidence: Evidence, rows: Mapping[int, Row]
) -> Iterator[Finding]:
    for answer_id in {seen.answer_id for seen in evidence.sightings if seen.is_plain}:
        row = rows.get(answer_id)
        if row and not _struck(evidence, {"kill_children"}, row.began, math.inf):
            yield Finding("needless_plain_text", f"answer {answer_id}")


def _struck(
    evidence: Evidence,
    kinds: Collection[str],
    began: float,
    ended: float,
    process: str = "",
) -> bool:
    return any(
        outage.kind in kinds
        and outage.began <= ended
        and began <= outage.ended + _AFTERMATH_SECONDS
        and not (process and outage.process not in ("", process))
        for outage in evidence.outages
    )
