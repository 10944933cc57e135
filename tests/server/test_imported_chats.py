"""An imported chat is used as any other is."""

import json

import pytest
from django.utils import timezone

from chatapp.chat.models import Case, Conversation
from chatapp.spending.models import UsageRecord
from tests.support import provider_rules as rules
from tests.support.client import Client, cookies_for
from tests.support.exports import (
    chatgpt,
    claude,
    counts,
    node,
    open_webui,
    run_command,
)
from tests.support.staff import post

THOUGHT = {"content_type": "thoughts", "thoughts": [{"content": "Hm."}]}
ODD_CHATS = [
    chatgpt("Q1", "A1", "Ends in a question", id="1"),
    claude("Q1", "", "Its answer was empty", "A2", uuid="2"),
    claude({"sender": "assistant", "text": "It spoke first"}, uuid="3"),
    open_webui("Q1", {"error": True}, "Q2", {"content": "Cut", "done": False}),
    chatgpt(
        "Forks after a thought",
        id="5",
        nodes={
            "t": node("n0", "assistant", content=THOUGHT),
            "a": node("t", "assistant", "A1"),
            "b": node("t", "assistant", "A2"),
        },
    ),
]


def opened(alice, chat):
    run_command([chat])
    return alice.open(Conversation.objects.get().get_absolute_url())


def test_the_shared_samples_give_what_their_manifest_says(shared_data, alice):
    folder = shared_data / "exports"
    for sample in json.loads((folder / "manifest.json").read_text()):
        skipped = sample.get("entries", sample["chats"]) - sample["chats"]
        total = run_command(folder / sample["file"])[-1]
        assert total == counts(sample["chats"], skipped=skipped)

        chats = Conversation.objects.all()
        pages = [alice.open(chat.get_absolute_url()).html for chat in chats]
        shown = [article.text for page in pages for article in page.select("article")]
        assert len(shown) == sample["visible_messages"]
        for words in sample["must_contain"]:
            assert words in "".join(shown)
        for words in sample["must_not_contain"]:
            assert words not in f"{pages}{alice.http.get('/export/').text}"
        chats.delete()


@pytest.mark.parametrize(
    ("rule", "settings", "key"),
    [
        (rules.mistral, {}, "openai:beta"),
        (rules.openai, {"CHAT_OPENAI_API": "responses"}, "openai:alpha"),
        (rules.anthropic, None, "anthropic:alpha"),
    ],
)
def test_any_model_goes_on_with_any_chat(start_server, model, rule, settings, key):
    model.rules = rule
    anthropic = {"CHAT_ANTHROPIC_BASE_URL": model.url}
    server = start_server(**anthropic if settings is None else settings)
    alice = Client(server.url, cookies_for("alice"))
    assert run_command(ODD_CHATS) == [counts(len(ODD_CHATS))]

    for chat in Conversation.objects.all():
        page = alice.send("Go on", alice.open(chat.get_absolute_url()), model=key)
        call = model.next_call()
        call.say("Gladly").finish()
        assert alice.ended(page).answer.text == "Gladly"
        assert chat.messages.order_by("id")[0].text in str(call.turns)
    assert not model.refused or rule is rules.mistral  # which minds a field of ours


def test_a_chat_that_ends_in_a_question_goes_on_with_the_usual_model(alice, model):
    page = alice.send("Well?", opened(alice, ODD_CHATS[0]))
    call = model.next_call()
    assert call.body["model"] == "alpha"
    assert call.turns[-1] == ("user", "Ends in a question\n\nWell?")
    call.say("Yes.").finish()
    assert alice.ended(page).answer.text == "Yes."


def test_a_last_question_can_be_answered_as_it_stands(alice, model):
    page = opened(alice, ODD_CHATS[0])
    button = page.html.find("button", string="Answer this")
    page = post(alice, button["formaction"], request_id=page.field("request_id"))
    call = model.next_call()
    assert call.turns[-1] == ("user", "Ends in a question")
    call.say("Yes.").finish()
    assert alice.ended(page).answer.text == "Yes."


def test_a_cut_answer_is_continued_by_the_model_of_its_name(alice, model):
    cut = {"content": "One, tw", "done": False, "model": "beta"}
    page = opened(alice, open_webui("Count", cut))
    assert (page.answer.status, page.answer.reason) == (
        "interrupted",
        "upstream_closed",
    )
    alice.go_on(page)
    call = model.next_call()
    assert (call.body["model"], call.turns[1]) == ("beta", ("assistant", "One, tw"))


def test_an_answer_to_no_question_cannot_be_asked_again(alice):
    cut = {"content": "Hm", "done": False}
    fork = cut | {"role": "assistant", "parentId": "m0"}
    page = opened(alice, open_webui({"role": "assistant", "content": "Hi"}, cut, fork))
    assert (alice.retry(page).status, alice.go_on(page).status) == (400, 400)
    assert Conversation.objects.get().messages.count() == 3


def test_an_import_is_found_and_leaves_no_usage_and_nothing_to_review(alice, admin):
    bad = {"content": "Sluice", "done": False, "annotation": {"rating": -1}}
    page = opened(alice, open_webui("Q", bad))
    Conversation.objects.get().messages.update(created_at=timezone.now())
    assert "llama3:8b" in page.answer.article.text
    assert "Locks" in alice.open("/search/?q=sluice").html.main.text
    assert (UsageRecord.objects.count(), Case.objects.count()) == (0, 0)
    dashboard = admin.open("/admin/review/dashboard/")
    assert (dashboard.status, "llama3" in dashboard.html.text) == (200, False)


def test_a_source_that_is_no_web_page_is_no_link(alice):
    sources = [{"metadata": [{"source": "javascript:alert(1)"}, {"source": "a.pdf"}]}]
    page = opened(alice, open_webui("Q", {"content": "So [1][2]", "sources": sources}))
    assert "a.pdf" in page.answer.article.select_one("[data-part=sources]").text
    assert not page.answer.article.select("[href^=javascript], [href='a.pdf']")
