"""Chats that took place earlier, stored as the product stores them."""

import uuid

from django.db import transaction

from chatapp.accounts.models import User
from chatapp.chat import log, turns
from chatapp.chat.ending import end_answer
from chatapp.chat.models import Conversation
from streaming.deltas import Text
from streaming.stretch import Stretch


@transaction.atomic
def chat(*texts, username="alice", reason=None):
    """Questions and answers in turn. `reason` cuts the last answer short."""
    owner, answer = User.objects.get_or_create(username=username)[0], None
    for at in range(0, len(texts), 2):
        asking = (turns.Question(texts[at]), "openai:alpha", uuid.uuid4())
        if answer:
            answer = turns.ask(answer.conversation, answer.id, *asking)
        else:
            answer = turns.begin(Conversation(owner=owner), *asking)
        log.append([Stretch(answer.id, 0, [Text(texts[at + 1])])])
        end_answer(answer.id, reason if at + 2 == len(texts) else None)
    return answer.conversation


def another_answer(old, text):
    answer = turns.answer(old.conversation, old.parent_id, old.model, uuid.uuid4())
    log.append([Stretch(answer.id, 0, [Text(text)])])
    end_answer(answer.id, None)


def long_chat(messages):
    return chat(*(f"Message {number}." for number in range(messages)))
