"""What the model is shown for an answer. Incomplete answers are part of it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from chatapp.catalog.offers import Offer
from chatapp.chat.models import Call, CallState, Message, Role
from chatapp.chat.tree import Tree
from streaming import limits
from streaming.deltas import Echo
from streaming.prompt import Exchange, Prompt, Turn
from streaming.tools.base import Result, Tool, arguments_in, legal_name

# A turn of the user's, since some providers refuse to go on from one of their own.
_CONTINUE = (
    "Your answer was cut off. It ended like this:\n\n{}\n\n"
    "Go on from exactly there, in the same language. Repeat nothing, and add no "
    "preface. If you were inside a code block, open a new one."
)
# In words as well, since some servers silently ignore the request's own field.
_SCHEMA = "Answer with one JSON value and nothing else. It must fit this schema:\n{}"

_NOT_RUN = "This call was not run."
_IN_DOUBT = "This call was cut off. It may or may not have taken effect."
_NO_RESULT = {
    CallState.AWAITING: _NOT_RUN,
    CallState.APPROVED: _NOT_RUN,
    CallState.SKIPPED: _NOT_RUN,
    CallState.DENIED: "The user did not allow this call.",
}


def prompt_for(answer_id: int, offer: Offer, tools: Sequence[Tool]) -> Prompt:
    answer = Message.objects.select_related("conversation__owner").get(id=answer_id)
    chat = answer.conversation
    ids = Tree(chat).path_to(answer.parent_id)
    by_id = Message.objects.prefetch_related("attachments", "calls").in_bulk(ids)
    if len(by_id) < len(ids) or not ids:  # the chat was deleted meanwhile
        raise Message.DoesNotExist
    path = [by_id[id_] for id_ in ids]

    turns: list[Turn] = []
    for before, message in zip([None, *path], path, strict=False):
        turn = _turn(message, offer)
        if before and before.reason and message.role == Role.ASSISTANT:
            turn = replace(turn, text=turns.pop().text + turn.text)  # its continuation
        turns.append(turn)
    asked_at = max(at for at, turn in enumerate(turns) if turn.role == Role.USER)

    schema = chat.schema
    ending = turns[-1].text.strip()[-limits.CONTINUE_QUOTE_CHARS :]
    if path[-1].reason and ending:
        turns.append(Turn(Role.USER, _CONTINUE.format(ending)))
        schema = ""  # the rest of a text is no whole value
    instructions = (
        chat.owner.instructions,
        chat.instructions,
        schema and _SCHEMA.format(schema),
    )
    return Prompt(
        offer.name,
        question=turns[asked_at:],
        history=turns[:asked_at],
        instructions="\n\n".join(filter(None, instructions)),
        tools=tools,
        schema=json.loads(schema) if schema else None,
        sends_schema=offer.profile.takes_schemas,
        output_tokens=offer.profile.output_tokens,
        output_parameter=offer.profile.output_parameter,
        parameters={n: v for n, v in chat.parameters.items() if n in offer.parameters},
    ).fitted(offer.context_tokens)


def _turn(message: Message, offer: Offer) -> Turn:
    notes, images = [], []
    for attachment in message.attachments.all():
        path = Path(attachment.file.path)
        if not attachment.is_image:
            notes.append(f'<file name="{attachment.name}">\n{attachment.text}\n</file>')
        elif offer.takes_images and path.exists():
            images.append(path)
        else:
            notes.append(f'(The image "{attachment.name}" cannot be shown to you.)')
    turn = Turn(message.role, "\n\n".join(filter(None, [*notes, message.text])), images)
    # A round that was cut off has no rows, so its half-made calls are left out.
    calls = message.calls.all()
    if not calls:
        return turn
    # Ids and signatures mean something only to the model that made them.
    is_own = message.model == offer.key
    echoes = [json.loads(p.text) for p in message.content if isinstance(p, Echo)]
    exchanges = [_exchange(call, is_own=is_own) for call in calls]
    return replace(
        turn, exchanges=exchanges, echo=echoes[0] if echoes and is_own else {}
    )


def _exchange(call: Call, *, is_own: bool) -> Exchange:
    result = Result(call.result, call.is_error)
    if call.state != CallState.DONE:
        result = Result(_NO_RESULT.get(CallState(call.state), _IN_DOUBT), is_error=True)
    part = call.part
    id_ = part.id if is_own else f"{call.id:09}"  # Mistral insists on nine characters
    return Exchange(id_, legal_name(part.name), arguments_in(part.text) or {}, result)
