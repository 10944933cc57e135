"""What the model is shown for an answer. Incomplete answers are part of it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.utils import timezone

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.catalog import lessons, searching
from chatapp.catalog.models import Parameter
from chatapp.catalog.offers import Offer
from chatapp.chat.loading import messages_by_id
from chatapp.chat.models import Call, CallState, Conversation, Message, Role
from chatapp.chat.shelf import Shelf, pictures_of
from chatapp.chat.tree import Tree
from chatapp.chat.turns import Question
from streaming import limits as stream_limits
from streaming.deltas import ProviderState, Source, sources_of
from streaming.prompt import Prompt
from streaming.reasons import Reason
from streaming.remedies import Remedy
from streaming.rephrasing import Lessons, with_remedies
from streaming.talk import Exchange, Turn
from streaming.tools.base import Quote, Result, Tool, arguments_in, legal_name

# A turn of the user's, since some providers refuse to go on from one of their own.
_CONTINUE = (
    "Your answer was cut off. It ended like this:\n\n{}\n\n"
    "Go on from exactly there, in the same language. Repeat nothing, and add no "
    "preface. If you were inside a code block, open a new one."
)
# In words as well, since some servers silently ignore the request's own field.
_SCHEMA = "Answer with one JSON value and nothing else. It must fit this schema:\n{}"

_TILES = (
    '(The image "{}" is cut into {} tiles, which are in order and overlap a little.)'
)

_DRAWN = "(I made a picture here, which I cannot see again.)"

# With no clock, which would make every request miss the provider's cache.
_TODAY = "Today's date is {:%a, %Y-%m-%d}."

_NOT_RUN = "This call was not run."
_IN_DOUBT = "This call was cut off. It may or may not have taken effect."
_WITHDRAWN = "This result quoted a file that is no longer available."
_NO_RESULT: dict[str, str] = {
    CallState.AWAITING: _NOT_RUN,
    CallState.APPROVED: _NOT_RUN,
    CallState.SKIPPED: _NOT_RUN,
    CallState.DENIED: "The user did not allow this call.",
}

_Said = tuple[Message, Turn]


class Equipment(NamedTuple):
    picked: Sequence[Tool] = ()
    for_files: Sequence[Tool] = ()  # offered only if a file does not fit
    for_search: Sequence[Tool] = ()  # offered only if the provider does not search
    lacks_some: bool = False  # of those that were picked

    @property
    def by_name(self) -> dict[str, Tool]:
        return {t.name: t for t in (*self.picked, *self.for_files, *self.for_search)}


_NO_TOOLS = Equipment()


def prompt_for(answer_id: int, offer: Offer, equipment: Equipment) -> Prompt:
    answer = Message.objects.select_related("conversation__owner").get(id=answer_id)
    chat, parent_id = answer.conversation, answer.parent_id
    return prompt_after(chat, parent_id, offer, equipment=equipment)


def prompt_after(
    chat: Conversation,
    parent_id: int | None,
    offer: Offer,
    *,
    equipment: Equipment = _NO_TOOLS,
    question: Question | None = None,
) -> Prompt:
    """For an answer under that message, or under a question that is not yet stored."""
    past = _messages_up_to(chat, parent_id, offer) if parent_id else []
    kept = _without_blocked_questions(past, has_new_question=bool(question))
    shelf = Shelf(chat, parent_id, question.attachments if question else ())
    turns, is_cut = _joined(kept)
    turns = [_without_withdrawn(turn, shelf) for turn in turns]
    if question:
        turns.append(_turn(Role.USER, question.text, question.attachments, offer))
    asked_at = max(at for at, turn in enumerate(turns) if turn.role == Role.USER)

    questions = [turn.text for turn in reversed(turns) if turn.role == Role.USER]
    library = replace(
        shelf.library(questions[:2], offer.context_tokens),
        tools=equipment.for_files if offer.takes_tools else (),
        shows_pictures=offer.takes_images,
    )

    schema = chat.schema
    ending = turns[-1].text.strip()[-limits.CONTINUE_QUOTE_CHARS :]
    if is_cut and ending and not question:
        turns.append(Turn(Role.USER, _CONTINUE.format(ending)))
        schema = ""  # the rest of a text is no whole value
    instructions = (
        chat.owner.instructions,
        shelf.project.instructions if shelf.project else "",
        chat.instructions,
        schema and _SCHEMA.format(schema),
        _TODAY.format(timezone.localdate(timezone=ZoneInfo(chat.time_zone))),
    )
    prompt = Prompt(
        offer.name,
        question=turns[asked_at:],
        history=turns[:asked_at],
        instructions="\n\n".join(filter(None, instructions)),
        tools=equipment.picked,
        searches=any(name in chat.tools for name in searching.SWITCHES),
        search_tools=equipment.for_search,
        sources=[] if question else _sources_of_turn(past),
        earlier_sources=[s for message, _ in past for s in _found_by(message)],
        library=library,
        images=shelf.images(),
        schema=json.loads(schema) if schema else None,
        sends_schema=offer.takes_schemas,
        output_tokens=offer.profile.output_tokens,
        output_parameter=offer.profile.output_parameter,
        parameters=_parameters(chat, offer),
        facts=offer.facts,
        remedies=frozenset(_left_out(past, kept, offer)),
    )
    if equipment.lacks_some:
        prompt = replace(prompt, remedies=prompt.remedies | {Remedy.ABSENT_TOOLS})
    if not offer.takes_tools:
        prompt = with_remedies(prompt, [Remedy.NO_TOOLS])
    if not (offer.has_own_search and searching.SEARCH in chat.tools):
        prompt = with_remedies(prompt, [Remedy.NO_PROVIDER_SEARCH])
    learned = lessons.recall(offer.key, _set_up(chat))
    return learned.applied_to(prompt.fitted(offer.context_tokens))


def remember(answer_id: int, offer: Offer, general: Lessons, own: Lessons) -> None:
    if chat := Conversation.objects.filter(messages=answer_id).first():
        lessons.remember(offer.key, _set_up(chat), general, own)


def _set_up(chat: Conversation) -> object:
    """What was guessed about a refusal holds only until the user changes these."""
    return chat.id, chat.tools, chat.schema, sorted(chat.parameters.items())


def _parameters(chat: Conversation, offer: Offer) -> dict[str, Any]:
    effort = Parameter.REASONING_EFFORT
    return {
        name: value
        for name, value in chat.parameters.items()
        if (value in offer.efforts if name == effort else name in offer.parameters)
    }


def _sources_of_turn(past: list[_Said]) -> list[Source]:
    """Of the rounds and cut answers since the last question."""
    sources: list[Source] = []
    for message, _ in past:
        own = sources_of(message.content) + _found_by(message)
        sources = [] if message.role == Role.USER else sources + own
    return sources


def _found_by(message: Message) -> list[Source]:
    return [source for call in message.calls.all() for source in call.found]


def _left_out(past: list[_Said], kept: list[_Said], offer: Offer) -> Iterator[Remedy]:
    if len(kept) < len(past):
        yield Remedy.NO_BLOCKED_QUESTIONS
    questions = (message for message, _ in kept if message.role == Role.USER)
    files = (file for message in questions for file in message.attachments.all())
    if not offer.takes_images and any(file.is_image for file in files):
        yield Remedy.NO_OLD_IMAGES


def _messages_up_to(chat: Conversation, last_id: int, offer: Offer) -> list[_Said]:
    """As far back as could fit the model."""
    latest_first, tokens, has_question = [], 0, False
    for message in _messages_back_from(chat, last_id):
        turn = _turn_of(message, offer)
        latest_first.append((message, turn))
        if has_question:  # the question is sent whatever its size
            tokens += turn.tokens - stream_limits.TURN_TOKENS
        if message.role == Role.USER:
            has_question = True
            if tokens > offer.context_tokens:
                break
    return latest_first[::-1]


def _without_blocked_questions(
    past: list[_Said], *, has_new_question: bool
) -> list[_Said]:
    """A question that a provider's filter refused would fail every one after it."""
    asked_at = [at for at, (message, _) in enumerate(past) if message.role == Role.USER]
    ends = [*asked_at[1:], len(past)] if has_new_question else asked_at[1:]
    blocked: set[int] = set()
    suspect: set[int] = set()  # the filter cut its answer, and may mind those words too
    for start, end in zip(asked_at, ends, strict=False):
        answers = [message for message, _ in past[start + 1 : end]]
        if answers and answers[-1].reason == Reason.CONTENT_FILTER:
            suspect.update(range(start, end))
            if not answers[-1].text.strip():
                blocked |= suspect
    return [said for at, said in enumerate(past) if at not in blocked]


def _joined(past: list[_Said]) -> tuple[list[Turn], bool]:
    """With each continuation in its answer, and whether the last was cut short."""
    turns: list[Turn] = []
    is_cut = False
    for message, turn in past:
        if is_cut and message.role == Role.ASSISTANT:  # a continuation
            turn = replace(turn, text=turns.pop().text + turn.text)
        turns.append(turn)
        is_cut = bool(message.reason)
    return turns, is_cut


def _messages_back_from(chat: Conversation, last_id: int) -> Iterator[Message]:
    tree = Tree(chat)
    if last_id not in tree:  # the chat was deleted meanwhile
        raise Message.DoesNotExist
    for message in messages_by_id(tree.path_to(last_id)[::-1]):
        if message is None:
            raise Message.DoesNotExist
        yield message


def _turn(role: str, text: str, files: Iterable[Attachment], offer: Offer) -> Turn:
    notes, images, file_ids = [], [], []
    for file in files:
        if role == Role.ASSISTANT:  # providers take images only from the user
            notes.append(_DRAWN)
        elif not file.is_image:
            file_ids.append(str(file.id))
        elif offer.takes_images and (pictures := pictures_of(file)):
            images += pictures
            if len(pictures) > 1:
                notes.append(_TILES.format(file.name, len(pictures)))
        else:
            notes.append(f'(The image "{file.name}" cannot be shown to you.)')
    text = "\n\n".join(filter(None, [*notes, text]))
    return Turn(role, text, images, file_ids=file_ids)


def _without_withdrawn(turn: Turn, shelf: Shelf) -> Turn:
    """What a tool once read from a project is not sent on once access has ended."""
    ids = {str(file.id) for file in shelf.files}
    exchanges = [
        exchange
        if all(quote.file_id in ids for quote in exchange.result.quotes)
        else exchange._replace(result=Result(_WITHDRAWN))
        for exchange in turn.exchanges
    ]
    return replace(turn, exchanges=exchanges)


def _turn_of(message: Message, offer: Offer) -> Turn:
    turn = _turn(message.role, message.text, message.attachments.all(), offer)
    # Ids and signatures mean something only to the model that made them.
    is_own = message.model == offer.key
    states = [p.text for p in message.content if isinstance(p, ProviderState)]
    state = json.loads(states[0]) if states and is_own and not message.reason else {}
    # A round that was cut off has no rows, so its half-made calls are left out.
    exchanges = [_exchange(call, is_own=is_own) for call in message.calls.all()]
    return replace(turn, exchanges=exchanges, provider_state=state)


def _exchange(call: Call, *, is_own: bool) -> Exchange:
    result = Result(call.result, call.is_error, [Quote(*it) for it in call.quotes])
    if call.state != CallState.DONE:
        result = Result(_NO_RESULT.get(call.state, _IN_DOUBT), is_error=True)
    part = call.part
    id_ = part.id if is_own else f"{call.id:09}"  # Mistral insists on nine characters
    return Exchange(id_, legal_name(part.name), arguments_in(part.text) or {}, result)
