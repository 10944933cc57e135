"""Starting an answer: within its user's allowance, and once for each request."""

from collections.abc import Callable
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction

from chatapp.catalog.offers import Offer
from chatapp.chat import calls
from chatapp.chat.models import Call, Message
from chatapp.chat.prompts import prompt_for
from chatapp.live.runtime import runtime
from chatapp.spending import allowances, ledger
from streaming.meter import guess_input


def start_answer(
    user_id: int, offer: Offer, key: UUID, store: Callable[[str, UUID], Message]
) -> Message:
    """`store` is given the model and the key. After a refusal, nothing is stored."""
    earlier = Message.objects.filter(request_key=key)
    if answer := earlier.first():
        return answer
    with runtime.admit() as launch:
        with transaction.atomic():
            limits = _lock(user_id)
            if answer := earlier.first():  # the same request, at the same moment
                return answer
            allowances.enforce(limits.standings())
            answer = store(offer.key, key)
            if limits.has_budget:
                prompt = prompt_for(answer.id, offer, tools=())
                ledger.hold(answer.id, offer.tariff, guess_input(prompt))
        # Nothing may fail between commit and launch, or nobody would run it.
        launch(answer.id, offer)
    return answer


def decide_call(user_id: int, offer: Offer, call: Call, *, allow: bool) -> None:
    """If the round that may follow is refused, the call goes on waiting."""
    with runtime.admit() as launch:
        with transaction.atomic():
            standings = _lock(user_id).standings()
            if answer_id := calls.decide(call, allow=allow, model=offer.key):
                allowances.enforce([s for s in standings if not s.counts_messages])
        if answer_id:
            launch(answer_id, offer)


def _lock(user_id: int) -> allowances.Limits:
    if not allowances.lock(user_id):  # disabled since this request came in
        raise PermissionDenied
    return allowances.Limits(user_id)
