"""Edit, Continue, instructions and trimming, by what the model is sent."""

import pytest

from chatapp.accounts.models import User
from chatapp.chat.models import Message
from streaming.reasons import Reason
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.history import chat, long_chat

TOO_LONG = '{"error": {"code": "context_length_exceeded"}}'


@on_both_databases
def test_edits_from_a_stale_page_all_become_versions(alice, model):
    stale = alice.open(chat("One", "1", "Two", "2").get_absolute_url())
    for text in ("Deux", "Deux", "Zwei"):
        page = alice.edit(stale, text)
    asked = sorted(model.next_call().turns for _ in range(2))
    start = [("user", "One"), ("assistant", "1")]
    assert asked == [[*start, ("user", "Deux")], [*start, ("user", "Zwei")]]
    assert page.html.select_one(".versions").text.split() == ["3", "/", "3"]
    assert alice.open(f"{page.path}?at={stale.answer.id}").answer.text == "2"


def test_a_refused_edit_keeps_its_text(server, alice):
    page, text = alice.open(chat("One", "1").get_absolute_url()), "x" * 500_001
    refused = alice.edit(page, text)
    assert "too long" in refused.error
    assert refused.html.select_one("textarea[name=edited]").text.strip() == text
    assert Client(server.url, cookies_for("bob")).edit(page, "Mine").status == 404


def test_continue_asks_with_a_user_turn_and_is_one_turn_afterwards(alice, model):
    cut = alice.open(chat("Count", "one, tw", reason=Reason.LENGTH).get_absolute_url())
    page, call = alice.go_on(cut), model.next_call()
    *before, (role, request) = call.turns
    assert before == [("user", "Count"), ("assistant", "one, tw")]
    assert (role, "one, tw" in request) == ("user", True)
    assert alice.go_on(cut).answer.id == page.answer.id
    assert alice.go_on(page).status == 400

    call.say("o, three").finish()
    page = alice.ended(page)
    assert [(a.text, a.reason) for a in page.answers] == [
        ("one, tw", "length"),
        ("o, three", None),
    ]
    alice.send("Thanks", page)
    assert model.next_call().turns[1:] == [
        ("assistant", "one, two, three"),
        ("user", "Thanks"),
    ]


def test_continuing_an_answer_with_no_text_asks_the_question_again(alice, model):
    cut = chat("Count", " ", reason=Reason.USER_CANCEL)
    alice.go_on(alice.open(cut.get_absolute_url()))
    assert model.next_call().turns == [("user", "Count")]


def test_instructions_reach_each_protocol_in_its_own_form(start_server, model):
    server = start_server(CHAT_ANTHROPIC_BASE_URL=model.url)
    alice = Client(server.url, cookies_for("alice"))
    alice.http.post("/settings/", data={"instructions": "Be brief."})
    page = alice.send("Hi", instructions="In French.", model="anthropic:alpha")
    assert model.next_call().system.startswith("Be brief.\n\nIn French.\n\nToday")
    page = alice.stop(page)

    changed = {"title": "Hi", "instructions": "In Greek."}
    alice.http.post(f"{page.path}options/", data=changed)
    alice.send("Once more", page)
    assert model.next_call().system.startswith("Be brief.\n\nIn Greek.\n\nToday")


def test_instructions_that_are_too_long_are_refused_and_kept(alice):
    text = "x" * 20_001
    response = alice.http.post("/settings/", data={"instructions": text})
    assert (response.status_code, text in response.text) == (400, True)
    assert User.objects.get().instructions == ""


@pytest.mark.settings(CHAT_CONTEXT_TOKENS=100)
def test_a_history_that_outgrows_the_context_is_trimmed_ahead(alice, model):
    page = alice.send("Last", alice.open(long_chat(20).get_absolute_url()))
    call = model.next_call()
    call.say("Hello").finish()
    assert call.turns[0] == ("user", "Message 12.")
    assert "oldest messages were left out" in alice.ended(page).answer.article.text


def test_an_overflow_halves_the_history_until_only_the_question_is_left(alice, model):
    page = alice.send("Last", alice.open(long_chat(8).get_absolute_url()))
    for _ in range(4):
        model.next_call().refuse(400, TOO_LONG)
    assert alice.ended(page).answer.reason == "context_overflow"
    assert [len(call.turns) for call in model.calls] == [9, 5, 3, 1]


def test_an_overflow_after_the_first_word_is_not_asked_again(alice, model):
    page = alice.send("Last", alice.open(long_chat(8).get_absolute_url()))
    model.next_call().say("Hel").data(error={"code": "context_length_exceeded"})
    alice.ended(page)
    answer = Message.objects.get(id=page.answer.id)
    assert (answer.text, answer.reason, len(model.calls)) == (
        "Hel",
        "context_overflow",
        1,
    )


def test_an_answer_that_was_filtered_goes_once_it_has_blocked_a_question(alice, model):
    page = alice.send("Recite it")
    model.next_call().say("Protected words").finish("content_filter")
    page = alice.send("2+2?", alice.ended(page))
    model.next_call().refuse(400, '{"code": "content_filter"}')
    alice.send("Hello", alice.ended(page))
    assert model.next_call().turns == [("user", "Hello")]
