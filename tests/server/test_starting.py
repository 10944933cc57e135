"""`start_answer` holds the rules for any caller, with no form and no request."""

import uuid

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat import prompts
from chatapp.chat.models import Conversation, Message
from chatapp.live.admission import NoRoomError
from chatapp.live.requests import AnswerRequest, Refusal, RefusedError
from chatapp.live.starting import start_answer
from chatapp.spending.models import Allowance
from tests.support.history import chat
from tests.support.waiting import until


@pytest.fixture
def start(server):
    def start_(username="alice", **wanted):
        user = User.objects.get_or_create(username=username)[0]
        request = AnswerRequest(**{"request_id": uuid.uuid4(), **wanted})
        return start_answer(server.runtime, user, request)

    return start_


def test_a_request_is_answered_once_however_often_it_is_made(start, model):
    request = {"request_id": uuid.uuid4(), "text": "Hi", "model": "openai:beta"}
    answer = start(**request, setup={"instructions": "Be brief."})
    assert start(**request).id == answer.id

    call = model.next_call()
    assert call.body["model"] == "beta"
    assert call.system.startswith("Be brief.\n\nToday")
    assert call.turns == [("user", "Hi")]
    call.say("Hello").finish()
    assert until(
        Message.objects.filter(status="complete", id=answer.id).first
    ).text == ("Hello")
    assert (len(model.calls), Message.objects.count()) == (1, 2)


@pytest.mark.parametrize(
    ("wanted", "refusal"),
    [
        ({"text": " \n"}, Refusal.EMPTY),
        ({"text": "x" * (limits.MESSAGE_CHARS + 1)}, Refusal.TOO_LONG),
        ({"text": "Hi", "model": "openai:gone"}, Refusal.MODEL_GONE),
        ({"text": "Hi", "file_ids": [uuid.uuid4()]}, Refusal.FILE_GONE),
    ],
    ids=lambda value: value if isinstance(value, Refusal) else "",
)
def test_a_refusal_names_its_rule_and_stores_nothing(start, server, wanted, refusal):
    with pytest.raises(RefusedError) as raised:
        start(**wanted)
    assert raised.value.refusal is refusal
    assert (Conversation.objects.count(), server.runtime.admission.taken) == (0, 0)


def test_a_place_in_a_chat_must_be_the_users_own_and_must_fit(start):
    own, others = chat("Hi", "Hello"), chat("Hi", "Hello", username="bob")
    with pytest.raises(PermissionDenied):
        start(chat=others, after=others.messages.latest("id").id, text="More")
    for place in (
        {"after": others.messages.latest("id").id, "text": "More"},
        {"after": own.messages.latest("id").id},  # it is whole, so cannot be continued
    ):
        with pytest.raises(RefusedError) as raised:
            start(chat=own, **place)
        assert raised.value.refusal is Refusal.OUT_OF_DATE


@pytest.mark.settings(CHAT_RUNNING_ANSWERS=1)
def test_a_place_is_given_back_when_its_answer_ends(start, server, model):
    start(text="One")
    with pytest.raises(NoRoomError):
        start(text="Two")
    model.next_call().say("Done").finish()
    until(lambda: not server.runtime.admission.taken)
    assert start(text="Two").is_streaming


def test_the_history_is_never_read_under_the_write_lock(start, model, monkeypatch):
    Allowance.objects.filter(user=None).update(daily_tokens=1_000_000)
    read_history, in_transaction = prompts._messages_up_to, []

    def watched(*arguments):
        in_transaction.append(connection.in_atomic_block)
        return read_history(*arguments)

    monkeypatch.setattr(prompts, "_messages_up_to", watched)
    earlier = chat("Hi", "Hello")
    start(chat=earlier, after=earlier.messages.latest("id").id, text="More")
    model.next_call()
    assert in_transaction == [False, False]  # for the budget, and for the model
