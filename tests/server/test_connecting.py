"""The form that connects a provider."""

import pytest

from chatapp.catalog import keys
from chatapp.catalog.models import Provider
from tests.support.services import free_port
from tests.support.staff import post, said
from tests.support.waiting import in_background

pytestmark = pytest.mark.settings(
    CHAT_OPENAI_BASE_URL=None, CHAT_OPENAI_MODELS=None, CHAT_LOCAL_MODEL="off"
)
KEY = "sk-very-secret"


def connect(admin, preset="other", key=KEY, **fields):
    return in_background(
        lambda: post(admin, "/connect/", preset=preset, key=key, **fields)
    )


def offered(client):
    menu = client.open().html.select_one("[name=model]")
    return [o["value"] for o in menu.select("option")], menu.select_one("[selected]")[
        "value"
    ]


def errors(page):
    return " ".join(error.text for error in page.html.select(".error"))


def test_only_an_admin_is_offered_the_button(alice, admin):
    assert len(admin.open().html.select("a[href='/connect/']")) == 1
    page = alice.open()
    assert not page.html.select("a[href='/connect/']")
    assert "Ask an admin" in page.html.select_one("#problems").text


@pytest.mark.parametrize(
    ("preset", "typed", "path"),
    [
        ("openai", "", "/v1/responses"),
        ("anthropic", "/v1/", "/v1/messages"),
        ("gemini", "/", "/v1beta/openai/chat/completions"),
        ("openrouter", "/api/v1/chat/completions", "/api/v1/chat/completions"),
        ("ollama", "", "/v1/chat/completions"),
        ("lm-studio", "/v1", "/v1/chat/completions"),
        ("other", "/openai/v1", "/openai/v1/chat/completions"),
    ],
)
def test_a_preset_is_tested_and_then_offered_to_all(
    alice, admin, model, preset, typed, path
):
    result = connect(admin, preset, f" {KEY}\n", base_url=model.url + typed)
    call = model.next_call()
    assert (call.path, KEY in str(call.headers)) == (path, True)
    assert not Provider.objects.exists()
    call.say("OK").finish()
    page = result()
    assert (page.path, "alpha answered" in said(page)) == ("/", True)
    assert offered(alice) == ([f"{preset}:alpha", f"{preset}:beta"], f"{preset}:alpha")


def test_azure_offers_the_deployment_and_not_its_catalogue(alice, admin, model):
    target = f"{model.url}/openai/deployments/ours/chat/completions?api-version=1"
    assert "deployment" in errors(connect(admin, "azure", base_url=target)())
    result = connect(admin, "azure", base_url=target, model="ours")
    call = model.next_call()
    call.say("OK").finish()
    assert (result().path, call.path) == ("/", "/openai/v1/responses")
    assert offered(alice) == (["azure:ours"], "azure:ours")


def test_a_model_that_the_account_lacks_is_not_the_default(alice, admin, model):
    result = connect(admin, base_url=model.url)
    model.next_call().refuse(404)
    model.next_call().say("OK").finish()
    result()
    assert offered(alice)[1] == "other:beta"


def test_a_server_with_no_list_works_once_a_model_is_named(alice, admin, model):
    model.listing = (404, [])
    assert "name a model" in errors(connect(admin, base_url=model.url)())
    result = connect(admin, base_url=model.url, model="ours")
    model.next_call().say("OK").finish()
    result()
    assert offered(alice) == (["other:ours"], "other:ours")


def test_the_same_server_again_changes_its_key_only_if_that_works(admin, model):
    for key, works in [("first", True), ("second", True), ("wrong", False)]:
        result, call = connect(admin, key=key, base_url=model.url), model.next_call()
        call.say("OK").finish() if works else call.refuse(401)
        result()
    assert keys.unseal(Provider.objects.get().sealed_key) == "second"


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (400, f"API key not valid: {KEY}", "refused this key"),
        (429, "insufficient_quota", "no credit"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_form(
    admin, model, status, body, cause
):
    result = connect(admin, base_url=model.url)
    model.next_call().refuse(status, body)
    page = result()
    assert (page.status, cause in errors(page), KEY in errors(page)) == (
        400,
        True,
        False,
    )
    assert page.html.select_one("[name=key]")["value"] == KEY
    assert not Provider.objects.exists()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (
            {"preset": "openai", "key": "", "base_url": "http://127.0.0.1:{}"},
            "needs a key",
        ),
        ({"key": "two words", "base_url": "http://127.0.0.1:{}"}, "holds a space"),
        ({"base_url": ""}, "needs an address"),
        ({"base_url": "our server"}, "must be a URL"),
        ({"base_url": "http://["}, "must be a URL"),
        ({"base_url": "http://127.0.0.1:{}"}, "Nothing answers"),
    ],
)
def test_bad_input_gets_a_clear_error(admin, fields, cause):
    url = fields["base_url"].format(free_port())
    assert cause in errors(connect(admin, **fields | {"base_url": url})())


def test_a_typed_model_becomes_the_default_at_an_address_with_no_scheme(
    alice, admin, model
):
    for name in ("beta", "alpha"):
        result = connect(admin, base_url=model.url.removeprefix("http://"), model=name)
        model.next_call().say("OK").finish()
        result()
        assert offered(alice)[1] == f"other:{name}"


def test_two_forms_at_once_make_two_providers(admin, model):
    waiting = [
        (connect(admin, base_url=f"{model.url}/{path}"), model.next_call())
        for path in ("one", "two")
    ]
    for result, call in waiting:
        call.say("OK").finish()
        result()
    assert sorted(Provider.objects.values_list("name", flat=True)) == [
        "other",
        "other-2",
    ]
