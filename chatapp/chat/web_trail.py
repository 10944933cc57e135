"""What a branch has come by on the web: numbered results, and addresses to read."""

from collections.abc import Iterator
from itertools import chain

from chatapp import limits
from chatapp.chat.models import Call, Conversation, Message, Role
from chatapp.chat.tree import Tree
from streaming.deltas import Source
from streaming.web import addresses


def found_before(answer_id: int) -> list[Source]:
    chat, branch = _branch_to(answer_id)
    calls = Call.objects.filter(answer__conversation=chat).exclude(sources=[])
    rows = calls.only("answer", "sources").order_by("id")
    return [source for c in rows if c.answer_id in branch for source in c.found]


def allowed_address(answer_id: int, asked_for: str) -> str | None:
    """A page could otherwise talk the model into carrying the chat away in a URL."""
    found = [source.url for source in found_before(answer_id)]
    written = map(addresses.written_in, _written_before(answer_id))
    for allowed in chain([found], written):
        if url := addresses.find_among(asked_for, allowed):
            return url
    return None


def _written_before(answer_id: int) -> Iterator[str]:
    chat, branch = _branch_to(answer_id)
    questions = chat.messages.filter(role=Role.USER).order_by("-id")
    for question in questions.iterator(limits.MESSAGES_PER_QUERY):
        if question.id in branch:
            yield question.text
    project = chat.usable_project()
    yield from (chat.instructions, chat.owner.instructions)
    yield project.instructions if project else ""


def _branch_to(answer_id: int) -> tuple[Conversation, set[int]]:
    answers = Message.objects.select_related("conversation__owner").defer("parts")
    chat = answers.get(id=answer_id).conversation
    return chat, set(Tree(chat).path_to(answer_id))
