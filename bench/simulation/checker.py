"""Holds an episode's evidence to the promises. It imports nothing of the product."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bench.simulation.evidence import Answer, Blow, Call, Evidence, Finding, State
from bench.simulation.faults import Fault

_KILLS = {Fault.KILL, Fault.KILL_IN_CALL, Fault.KILL_AFTER_COMMIT}
_OWN_SPELLS = {Fault.FREEZE, Fault.PARTITION, Fault.HUNG_CALL}
_READERS_POOLS = {"reads", "views"}  # what befalls these must never harm an answer
# With any other ending the runner had its say, so all that it heard must be stored.
_MAY_LOSE_THE_TAIL = {"user_cancel", "server_lost", "storage_error"}


def check(evidence: Evidence) -> list[Finding]:
    """Every rule, once the faults are over and all has come to rest."""
    calls: defaultdict[int, list[Call]] = defaultdict(list)
    for call in evidence.calls:
        calls[call.answer_id].append(call)
    findings = [Finding("crash", crash) for crash in evidence.crashes]
    findings += _shown_is_stored(evidence)
    for answer in evidence.answers.values():
        findings += _stored_was_said(answer, calls[answer.id])
        findings += _ends_once_for_a_reason(evidence, answer, calls[answer.id])
        findings += _upstreams_close(evidence, answer, calls[answer.id])
    findings += _one_answer_a_request(evidence)
    findings += _tools_run_once(evidence)
    findings += _nothing_is_left(evidence)
    return findings


def _shown_is_stored(evidence: Evidence) -> Iterator[Finding]:
    at_cursor: dict[tuple[int, int], State] = {}
    for answer_id, shown, stored in evidence.sightings:
        final = evidence.answers[answer_id].final
        if not _leads_to(shown, stored):
            yield _contrast("shown_before_commit", answer_id, shown, stored)
        elif not _leads_to(shown, final):
            yield _contrast("shown_is_not_stored", answer_id, shown, final)
        else:
            at_cursor.setdefault((answer_id, stored.cursor), stored)
            other = at_cursor.setdefault((answer_id, shown.cursor), shown)
            if shown != other:
                yield _contrast("inexact_resume", answer_id, shown, other)


def _stored_was_said(answer: Answer, calls: list[Call]) -> Iterator[Finding]:
    final, spoke = answer.final, [call for call in calls if call.said]
    said = spoke[0].said if spoke else ""
    is_whole = final.text == said
    detail = f"answer {answer.id} is {final}; the model said {said!r}"
    if len(spoke) > 1:
        yield Finding("several_calls_spoke", detail)
    elif not said.startswith(final.text):
        yield Finding("stored_is_not_said", detail)
    elif final.status == "complete":
        if not (is_whole and spoke and spoke[0].has_finished):
            yield Finding("cut_short_but_complete", detail)
    elif final.has_ended and not (is_whole or final.reason in _MAY_LOSE_THE_TAIL):
        yield Finding("tail_dropped", detail)


def _ends_once_for_a_reason(
    evidence: Evidence, answer: Answer, calls: list[Call]
) -> Iterator[Finding]:
    detail = f"answer {answer.id} of {answer.process} is {answer.final}"
    turn = set(_turn_up_to(evidence, answer))
    stops = [stop for stop in evidence.stops if stop.answer_id in turn]
    if not answer.final.has_ended:
        yield Finding("never_ended", detail)
    elif answer.final != answer.first_ending:
        yield Finding("two_endings", f"{detail}, and was {answer.first_ending}")
    elif any(stop.confirmed_at < answer.ended_at for stop in stops):
        yield Finding("stop_ignored", detail)
    elif answer.final.status == "stopped":
        if not any(stop.pressed_at <= answer.ended_at for stop in stops):
            yield Finding("unexplained_ending", detail)
    elif answer.final.status != "complete" and not _has_cause(evidence, answer, calls):
        yield Finding("unexplained_ending", detail)


def _has_cause(evidence: Evidence, answer: Answer, calls: list[Call]) -> bool:
    """A failed statement, a failed commit or a lost hint explains nothing."""
    blows = _blows(evidence, answer, answer.began_at, answer.ended_at)
    faults = {blow.fault for blow in blows}
    last = calls[-1] if calls else Call(answer.id)
    refused_in = {blow.pool for blow in blows if blow.fault is Fault.REFUSED_STATEMENT}
    is_held_up = _seconds(blows) >= evidence.lease_seconds / 4
    earlier = _blows(evidence, answer, 0, answer.ended_at)
    is_leaving = any(blow.fault is Fault.SHUTDOWN for blow in earlier)
    match answer.final.reason:
        case "upstream_closed":
            return last.fault is Fault.CUT_MODEL
        case "upstream_error":
            return last.fault is Fault.MODEL_ERROR
        case "deadline":
            return last.fault is Fault.STALL_MODEL or Fault.FREEZE in faults
        case "server_shutdown":
            return is_leaving
        case "server_error":
            return "rounds" in refused_in or Fault.CANCEL_ANSWER in faults
        case "storage_error":
            is_long = len(last.said) > evidence.unsaved_chars
            return "writer" in refused_in or (is_long and is_held_up)
        case "server_lost":  # an outage of the database alone must cost no lease
            is_gone = answer.is_orphan or bool(faults & _KILLS)
            is_cut_off = is_held_up and (is_leaving or bool(faults & _OWN_SPELLS))
            return is_gone or is_cut_off or "rounds" in refused_in
    return False


def _upstreams_close(
    evidence: Evidence, answer: Answer, calls: list[Call]
) -> Iterator[Finding]:
    """Within a lease of the ending, less any time in which that could not be known."""
    for call in calls:
        blows = _blows(evidence, answer, answer.ended_at, call.closed_at)
        late = call.closed_at - answer.ended_at
        if late > evidence.lease_seconds + _seconds(blows):
            detail = f"answer {answer.id}'s was open {late:.1f} s after its ending"
            yield Finding("upstream_left_open", detail)


def _one_answer_a_request(evidence: Evidence) -> Iterator[Finding]:
    """A message may wait in the queue instead, if the answer before it was cut."""
    answers = evidence.answers
    asked = Counter(evidence.requests)
    stored = Counter(it.request_key for it in answers.values() if not it.round_after)
    stored.update(evidence.queued.keys())
    for key in asked | stored:
        if asked[key] != stored[key]:
            detail = f"{key}: {asked[key]} requests, {stored[key]} stored"
            yield Finding("not_one_answer_a_request", detail)
    for key, after in evidence.queued.items():
        if answers[after].final.status == "complete":
            yield Finding("left_in_the_queue", f"{key} waits for answer {after}")


def _tools_run_once(evidence: Evidence) -> Iterator[Finding]:
    allowed = {"done": {1}, "cancelled": {0, 1}, "unknown": {0, 1}, "skipped": {0}}
    runs = Counter(evidence.tool_runs)
    for answer_id in sorted({*runs, *evidence.tool_states}):
        state = evidence.tool_states.get(answer_id, "missing")
        if runs[answer_id] not in allowed.get(state, ()):
            detail = f"answer {answer_id}'s is {state}, and ran {runs[answer_id]} times"
            yield Finding("tool_call_misrecorded", detail)


def _nothing_is_left(evidence: Evidence) -> Iterator[Finding]:
    for what, count in evidence.places_held.items():
        if count:
            yield Finding("place_not_given_back", f"{what}: {count}")
    if evidence.users_waiting:
        yield Finding("no_recovery", f"{evidence.users_waiting} users still wait")


def _turn_up_to(evidence: Evidence, answer: Answer) -> Iterator[int]:
    yield answer.id
    if answer.round_after:
        yield from _turn_up_to(evidence, evidence.answers[answer.round_after])


def _blows(evidence: Evidence, answer: Answer, start: float, end: float) -> list[Blow]:
    """Those that could touch this answer, cut to a span of time."""
    return [
        blow._replace(start=max(blow.start, start), end=min(blow.end, end))
        for blow in evidence.blows
        if blow.process in (None, answer.process)
        and blow.pool not in _READERS_POOLS
        and blow.answer_id in (None, answer.id)
        and max(blow.start, start) <= min(blow.end, end)
    ]


def _seconds(blows: list[Blow]) -> float:
    return sum(blow.end - blow.start for blow in blows)


def _leads_to(earlier: State, later: State) -> bool:
    if earlier.has_ended:
        return earlier == later
    return earlier.cursor <= later.cursor and later.text.startswith(earlier.text)


def _contrast(rule: str, answer_id: int, shown: State, other: State) -> Finding:
    return Finding(rule, f"answer {answer_id} was shown as {shown}, against {other}")
