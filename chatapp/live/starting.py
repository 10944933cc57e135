"""Starting an answer, once however often the request is repeated."""

from collections.abc import Callable
from uuid import UUID

from django.db import IntegrityError

from chatapp.catalog.offers import Offer
from chatapp.chat import calls
from chatapp.chat.models import Call, Message
from chatapp.live.runtime import runtime


def start_answer(
    offer: Offer, key: UUID, store: Callable[[str, UUID], Message]
) -> Message:
    """`store` is given the model and the key. With no room, nothing is stored."""
    earlier = Message.objects.filter(request_key=key)
    if answer := earlier.first():
        return answer
    with runtime.admit() as launch:
        try:
            answer = store(offer.key, key)
        except IntegrityError:  # the same request, at the same moment
            return earlier.get()
        # Nothing may fail between commit and launch, or nobody would run it.
        launch(answer.id, offer)
    return answer


def decide_call(offer: Offer, call: Call, *, allow: bool) -> None:
    """With no room for the round that may follow, the call goes on waiting."""
    with runtime.admit() as launch:
        if answer_id := calls.decide(call, allow=allow, model=offer.key):
            launch(answer_id, offer)
