"""One long chat with each provider, against a mock that refuses what it refuses."""

import json

import pytest

from chatapp.chat.models import Conversation
from tests.support import provider_rules as rules
from tests.support.client import Client, cookies_for
from tests.support.files import picture

SCHEMA = json.dumps({"type": "object", "properties": {"n": {"type": "integer"}}})
RESPONSES = {"CHAT_OPENAI_API": "responses"}
THINKS = {"thinking": {"types": {"adaptive": {"supported": True}}}}
PROVIDERS = {
    "openai": (rules.openai, RESPONSES),
    "openai behind a gateway": (rules.openai, {}),
    "azure": (rules.azure, RESPONSES),
    "anthropic": (rules.anthropic, None),
    **{
        rule.__name__: (rule, {})
        for rule in (
            *(rules.gemini, rules.deepseek, rules.groq, rules.mistral, rules.ollama),
            *(rules.openrouter, rules.lm_studio, rules.xai, rules.unheard_of),
        )
    },
}


class Chat:
    def __init__(self, client, model, source):
        self.client, self.model, self.source = client, model, source
        self.page = client.open()

    def ask(self, text, model="alpha", **fields):
        key = f"{self.source}:{model}"
        self.page = self.client.send(text, self.page, model=key, **fields)
        assert self.page.status == 200, self.page.error

    def answer(self, text):
        call = self.model.next_call()
        call.think("Hm.").say(text).finish()
        assert self.ends(text) is None
        return call

    def ends(self, text=""):
        self.page = self.client.when(
            self.page, lambda it: it.status != "streaming" and it.text == text
        )
        return self.page.answer.reason

    def calculate(self):
        call = self.model.next_call().think("Hm.").say("Let me see.")
        call.use("calculator", {"expression": "6 * 7"}).finish()

    def stop_after(self, text):
        self.model.next_call().say(text)
        self.page = self.client.stop(self.client.showing(self.page, text))
        assert self.ends(text) == "user_cancel"

    @property
    def note(self):
        notes = self.page.answer.article.select(".trimmed")
        return " ".join(note.text for note in notes)


@pytest.fixture
def chat_with(start_server, model):
    def start(provider):
        model.rules, settings = PROVIDERS[provider]
        source = "openai"
        if settings is None:
            model.listing = (200, [{"id": "alpha", "capabilities": THINKS}, "beta"])
            source, settings = "anthropic", {"CHAT_ANTHROPIC_BASE_URL": model.url}
        server = start_server(**settings)
        return Chat(Client(server.url, cookies_for("alice")), model, source)

    return start


def sent(call):
    return json.dumps(call.body)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_long_chat_never_gets_stuck(chat_with, model, provider):
    chat = chat_with(provider)
    chat.ask("Six times seven?", tools="calculator")
    chat.calculate()
    assert "42" in sent(chat.answer("It is 42."))
    if provider in ("openai", "azure", "anthropic"):
        assert not model.refused

    # What came before the last round's reasoning changes.
    Conversation.objects.update(instructions="Be brief.")
    chat.ask("Count")
    chat.stop_after("One, tw")
    chat.page = chat.client.go_on(chat.page)
    assert "Be brief." in sent(chat.answer("o."))

    # Another model takes over between a call and its answer.
    chat.ask("Again?")
    chat.calculate()
    chat.stop_after("It is")
    chat.page = chat.client.retry(chat.page, model=f"{chat.source}:beta")
    call = chat.answer("Still 42.")
    assert (call.body["model"], sent(call).count("6 * 7")) == ("beta", 2)

    file = chat.client.upload("a.png", picture()).json()["file"]["id"]
    chat.ask("What is this?", attachment=file)
    if provider == "deepseek":
        assert chat.ends() == "images_refused"
    else:
        assert "base64" in sent(chat.answer("A square."))
    chat.ask("And now?", model="beta")
    call = chat.answer("The same.")
    is_left_out = provider in ("deepseek", "groq", "unheard_of")
    assert ("base64" not in sent(call)) == is_left_out
    assert ("left out" in chat.note) >= is_left_out

    Conversation.objects.update(schema=SCHEMA)
    chat.ask("As JSON")
    model.next_call().say('{"n": 42}').finish()
    assert chat.ends() is None
    Conversation.objects.update(schema="")

    for number in range(5):
        chat.ask(f"Part {number}: " + "word " * (rules.CONTEXT_CHARS // 15))
        call = chat.answer(f"Read {number}.")
    assert "Part 4" in sent(call)
    assert "Part 0" not in sent(call)
    assert "oldest messages were left out" in chat.note


@pytest.mark.parametrize("provider", ["mistral", "openai behind a gateway"])
def test_what_a_model_refused_is_remembered_for_other_chats(chat_with, model, provider):
    chat = chat_with(provider)
    for _ in range(2):
        chat.page = chat.client.open()
        chat.ask("Hi", tools="calculator")
        chat.answer("Hello")
        assert len(model.refused) == 1
    assert chat.note == ""


@pytest.mark.parametrize("provider", ["ollama", "openrouter"])
def test_every_answer_says_that_its_model_took_no_tools(chat_with, model, provider):
    chat = chat_with(provider)
    for _ in range(2):
        chat.ask("Hi", model="beta", tools="calculator")
        chat.answer("Hello")
        assert "did not take the tools" in chat.note
    assert len(model.refused) == 1
    chat.ask("Hi")
    assert "tools" in chat.answer("Hello again").body


@pytest.mark.parametrize("provider", ["lm_studio", "unheard_of"])
def test_a_chat_learns_how_much_its_model_takes(chat_with, model, provider):
    chat, refusals = chat_with(provider), []
    for number in range(14):
        before = len(model.refused)
        chat.ask(f"Part {number}: " + "word " * (rules.CONTEXT_CHARS // 40))
        call = chat.answer(f"Read {number}.")
        refusals.append(len(model.refused) - before)
    assert any(refusals[5:10])
    assert not any(refusals[10:])
    assert "Part 10" in sent(call)


@pytest.mark.parametrize("provider", ["azure", "openrouter"])
def test_a_blocked_question_blames_no_key_and_fails_no_later_one(
    chat_with, model, provider
):
    chat = chat_with(provider)
    chat.ask("Hi")
    chat.answer("Hello")
    chat.ask(f"Say {rules.FORBIDDEN}")
    assert chat.ends() == "content_filter"
    chat.page = chat.client.retry(chat.page)
    assert (chat.ends(), len(model.refused)) == ("content_filter", 2)
    chat.ask("Something else")
    assert "Hello" in sent(chat.answer("Gladly."))
    assert "filter had blocked was left out" in chat.note


def test_too_many_images_are_told_from_none_and_cost_other_chats_nothing(chat_with):
    chat = chat_with("mistral")

    def pictures(count):
        uploads = (chat.client.upload("a.png", picture()) for _ in range(count))
        return [upload.json()["file"]["id"] for upload in uploads]

    chat.ask("These?", attachment=pictures(9))
    assert chat.ends() == "too_many_images"
    chat.ask("This one, then?", attachment=pictures(1))
    assert sent(chat.answer("A square.")).count("base64") == 1

    chat.page = chat.client.open()
    for count in (1, 2):
        chat.ask("This?", attachment=pictures(1))
        assert sent(chat.answer(f"Seen {count}.")).count("base64") == count
