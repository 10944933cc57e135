"""Starting an answer, once however often the request is repeated."""

from collections.abc import Callable
from uuid import UUID

from django.db import IntegrityError, transaction

from chatapp.catalog.offers import Offer
from chatapp.chat.models import Message
from chatapp.chat.prompts import prompt_for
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
            # Nothing may fail between commit and launch, or nobody would run it.
            with transaction.atomic():
                answer = store(offer.key, key)
                prompt = prompt_for(answer, offer)
        except IntegrityError:  # the same request, at the same moment
            return earlier.get()
        launch(answer.id, offer.provider, prompt)
    return answer
