"""Starting a program's answer, by the same rules as the page's."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from uuid import NAMESPACE_URL, UUID, uuid4, uuid5

from django.utils.text import Truncator

from chatapp import limits
from chatapp.api import history, model_ids, prompts
from chatapp.api.asked import Asked, Entry
from chatapp.api.errors import ApiError
from chatapp.api.images import Images
from chatapp.api.models import ApiRequest, Protocol
from chatapp.api_keys.models import Key
from chatapp.catalog import lessons
from chatapp.catalog.menu import Menu
from chatapp.chat import files, turns
from chatapp.chat.models import Message
from chatapp.chat.shelf import pictures_of
from chatapp.live.admission import Launcher, Order
from chatapp.live.starting import Plan, start_once
from chatapp.spending import ledger


class Posted(NamedTuple):
    key: Key
    protocol: Protocol
    asked: Asked
    body_digest: str
    idempotency_key: str

    @property
    def outlives_caller(self) -> bool:
        """Nobody could come back for any other, and leaving is how clients cancel."""
        return self.asked.is_background or bool(self.idempotency_key)


def start(runtime: Launcher, posted: Posted) -> ApiRequest:
    """A repeat with the same idempotency key gets the first one's answer."""
    user, request_key = posted.key.owner, uuid4()
    if posted.idempotency_key:
        request_key = uuid5(NAMESPACE_URL, repr((user.id, posted.idempotency_key)))
    images = Images(user)
    try:
        plan = partial(_plan, posted, request_key, images)
        answer = start_once(runtime, user, request_key, plan)
    except Exception:
        if images.files:
            files.drop_if_unused(file.id for file in images.files.values())
        raise
    # A new one is at hand, so nothing can fail between its launch and its stream.
    stored = answer.api_request
    if (stored.protocol, stored.body_digest) != (posted.protocol, posted.body_digest):
        message = "This Idempotency-Key has been used with another request."
        raise ApiError(409, "idempotency_key_reused", message)
    return stored


def _plan(posted: Posted, request_key: UUID, images: Images) -> Plan:
    user, asked = posted.key.owner, posted.asked
    offer = model_ids.find(Menu(user), asked.model)
    prompt = prompts.bare_prompt(asked, offer)
    earlier = (
        history.entries_through(user, asked.previous_id) if asked.previous_id else []
    )
    prompts.check_entries([*earlier, *asked.entries], asked, offer)

    images.recall(earlier)
    entries = [*earlier, *map(images.keep, asked.entries)]
    pictures = {id_: pictures_of(file) for id_, file in images.files.items()}
    states = history.provider_states(user, offer, entries)
    prompt = prompts.with_turns(prompt, entries, pictures, states)
    prompt = lessons.recall(offer.key, None).applied_to(prompt)

    question = turns.Question(_latest_words(entries), list(images.files.values()))
    row = ApiRequest(
        protocol=posted.protocol,
        body_digest=posted.body_digest,
        talk_digest=history.digests(entries)[-1],
        echo=asked.echo,
        instructions=asked.instructions,
        stored_entries=[entry._asdict() for entry in entries],
    )

    def store() -> Message:
        row.answer = turns.begin_for_api(user, question, offer.key, request_key)
        row.save(force_insert=True)
        ledger.charge_to_key(row.answer.id, posted.key.id)
        return row.answer

    return Plan(Order(offer, user.id, prompt), lambda: prompt, store)


def _latest_words(entries: Sequence[Entry]) -> str:
    """What review shows as the question."""
    last = next((it for it in reversed(entries) if it.role == "user"), entries[-1])
    return Truncator(last.text[: 2 * limits.API_QUESTION_CHARS]).chars(
        limits.API_QUESTION_CHARS
    )
