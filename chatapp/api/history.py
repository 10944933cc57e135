"""What earlier requests add to this one."""

import json
import re
from collections.abc import Sequence
from hashlib import sha256

from django.db.models import QuerySet

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.api import errors
from chatapp.api.asked import Call, Entry, Json
from chatapp.api.models import ApiRequest, Protocol
from chatapp.catalog.offers import Offer
from chatapp.chat.models import Message, Status
from streaming.deltas import ProviderState, ToolCall

_RESPONSE_ID = re.compile(rf"{Protocol.RESPONSES}([0-9a-f]{{32}})")


def own_response(user: User, public_id: str, param: str | None = None) -> ApiRequest:
    responses = requests_of(user).filter(protocol=Protocol.RESPONSES)
    match = _RESPONSE_ID.fullmatch(public_id)
    if found := match and responses.filter(id=match[1]).first():
        return found
    raise errors.no_response(public_id, param)


def requests_of(user: User) -> QuerySet[ApiRequest]:
    own = ApiRequest.objects.filter(answer__conversation__owner=user)
    return own.defer("stored_entries", "instructions")


def entries_through(user: User, previous_id: str) -> list[Entry]:
    """That response's input, and its answer. Half-made calls are left out."""
    previous = own_response(user, previous_id, "previous_response_id")
    answer = previous.answer
    if answer.is_streaming:
        raise errors.invalid("previous_response_id", "That response is still running.")
    calls = _calls_of(answer) if answer.status == Status.COMPLETE else []
    said = (
        [Entry("assistant", answer.text, calls=calls)] if answer.text or calls else []
    )
    return previous.entries + said


def digests(entries: Sequence[Entry]) -> list[str]:
    """Of no entries, of the first, of the first two, and so on."""
    running = sha256()
    found = [running.hexdigest()]
    for role, text, _, calls, call_id, _ in entries:
        said = "" if calls else text  # clients tidy the words beside a call
        running.update(repr((role, said, call_id, [it.id for it in calls])).encode())
        found.append(running.hexdigest())
    return found


def provider_states(
    user: User, offer: Offer, entries: Sequence[Entry]
) -> dict[int, Json]:
    """By the number of each entry that has calls, since the last question.

    A provider wants its signed reasoning back with a call's result, and a program
    has no place to carry that. So we find the answer that made the call, by the
    talk that came before it.
    """
    before, states = digests(entries), {}
    for number, entry in reversed(list(enumerate(entries))):
        if entry.role == "user":
            break
        if entry.calls:
            asked = requests_of(user).filter(talk_digest=before[number])
            states[number] = _state_behind(entry, asked.filter(answer__model=offer.key))
    return states


def _state_behind(entry: Entry, candidates: QuerySet[ApiRequest]) -> Json:
    ids = [call.id for call in entry.calls]
    latest = candidates.select_related("answer").order_by("-answer")
    for request in latest[: limits.API_SAME_REQUESTS]:
        answer = request.answer
        if not answer.reason and [call.id for call in _calls_of(answer)] == ids:
            states = (p.text for p in answer.content if isinstance(p, ProviderState))
            state: Json = json.loads(next(states, "{}"))
            return state
    return {}


def _calls_of(answer: Message) -> list[Call]:
    made = (part for part in answer.content if isinstance(part, ToolCall))
    return [Call(call.id, call.name, call.text) for call in made]
