"""Providers and models that an admin sets up."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from django.contrib.auth.models import Group
from django.core import serializers

from chatapp.accounts.models import User
from chatapp.catalog.models import ModelProfile, Provider
from chatapp.chat.models import Message
from chatapp.spending.models import UsageRecord
from tests.support.client import Client, cookies_for
from tests.support.files import picture
from tests.support.staff import act, post, said

PROVIDERS, MODELS = "/admin/catalog/provider/", "/admin/catalog/modelprofile/"
KEY = "sk-a-secret-key"


def offered(client):
    return {o["value"]: o.text for o in client.open().html.select("#models option")}


def profile(name="alpha", **facts):
    provider = Provider.objects.get(name="openai")
    return ModelProfile.objects.create(provider=provider, name=name, **facts)


def test_a_provider_works_at_once_and_its_key_is_never_seen(
    server, admin, alice, model
):
    form = {"protocol": "openai", "base_url": f"{model.url}/v1/", "is_enabled": "on"}
    form |= {"name": "own", "offers_all": "on"}
    for wrong, complaint in [
        (
            {"base_url": f"{model.url}/v1/chat/completions"},
            "must not end in /chat/completions",
        ),
        ({"base_url": "localhost:11434"}, "must be a URL"),
        ({"key": "sk-a b"}, "no key has"),
        ({"name": "local"}, "built-in"),
    ]:
        refused = post(admin, f"{PROVIDERS}add/", **form | {"key": KEY} | wrong)
        assert complaint in said(refused)
        assert KEY not in str(refused.html)
    added = post(admin, f"{PROVIDERS}add/", **form, key=f" {KEY}\n", _test="1")
    assert said(added) == "Own: It works. Models listed: 2."
    assert model.listed_with["Authorization"] == f"Bearer {KEY}"

    page = alice.send("Hi", model="own:beta")
    call = model.next_call()
    assert call.headers["Authorization"] == f"Bearer {KEY}"
    call.refuse(401, f"{KEY} is wrong")
    review = admin.open(f"/admin/review/answers/{alice.ended(page).answer.id}/")
    assert "[key] is wrong" in review.html.text
    stored = serializers.serialize(
        "json", [*Provider.objects.all(), *Message.objects.all()]
    )
    assert KEY not in stored + server.output + str(added.html)

    moved = post(admin, added.path, **form | {"base_url": f"{model.url}/elsewhere"})
    assert "enter the key again" in said(moved)
    model.listing = (401, [])
    own = Provider.objects.get(name="own")
    assert "refused the key" in said(act(admin, PROVIDERS, "test", own))
    post(admin, added.path, **form | {"is_enabled": ""})
    assert list(offered(alice)) == ["openai:alpha", "openai:beta"]

    Provider.objects.filter(name="own").update(is_enabled=True, sealed_key="another's")
    assert "enter the key of own again" in alice.open().html.text


def test_a_models_settings_hold_whatever_a_request_claims(alice, admin, model):
    profile(
        display_name="Alpha One",
        context_tokens=1000,
        output_tokens=400,
        output_parameter="max_completion_tokens",
        allowed_parameters=["temperature"],
        takes_images=False,
        takes_tools=False,
        takes_schemas=False,
        input_price=2,
        output_price=10,
    )
    assert offered(alice) == {"openai:alpha": "Alpha One", "openai:beta": "beta"}
    image = alice.upload("a.png", picture()).json()["file"]["id"]
    assert "does not take images" in alice.send("Hi", attachment=image).error
    assert "from 0 to 2" in alice.send("Hi", temperature="3").error

    claims = {
        "temperature": "0",
        "top_p": "0.5",
        "max_tokens": "9",
        "tools": "calculator",
    }
    page = alice.send("old " * 500, preset="summary", **claims)
    call = model.next_call()
    assert call.body.keys() - {"model", "messages", "stream", "stream_options"} == {
        "temperature",
        "max_completion_tokens",
    }
    assert (call.body["temperature"], call.body["max_completion_tokens"]) == (0, 400)
    call.say("{}").finish()
    page = alice.send("New", alice.ended(page))
    call = model.next_call()
    assert str(call.turns).count("old ") < 450
    assert UsageRecord.objects.earliest("id").cost == Decimal("0.000044")
    call.say("{}").finish()

    alice.send("Other", alice.ended(page), model="openai:beta")
    assert "temperature" not in model.next_call().body

    with ThreadPoolExecutor(1) as thread:
        trial = thread.submit(act, admin, MODELS, "test", ModelProfile.objects.get())
        model.next_call().say("OK").finish()
        assert "It works" in said(trial.result())
    assert (
        UsageRecord.objects.get(answer_id=None, user__username="root").input_tokens == 7
    )


def test_a_model_is_only_for_its_groups(server, alice, admin, model):
    bob, team = (
        Client(server.url, cookies_for("bob")),
        Group.objects.create(name="Team"),
    )
    profile("beta", is_default=True).groups.add(team)
    profile("unlisted")
    User.objects.get(username="alice").groups.add(team)
    assert list(offered(bob)) == ["openai:alpha", "openai:unlisted"]
    assert "no longer available" in bob.send("Hi", model="openai:beta").error

    page = alice.send("Hi")
    call = model.next_call()
    assert call.body["model"] == "beta"
    call.say("Hello").finish()
    page = alice.ended(page)
    team.delete()
    assert "openai:beta" not in offered(bob) | offered(alice)
    assert "beta is no longer on offer" in alice.open(page.path).html.text
    alice.retry(page)
    assert model.next_call().body["model"] == "alpha"

    Provider.objects.update(offers_all=False)
    assert list(offered(alice)) == ["openai:unlisted"]
    act(admin, PROVIDERS, "add_models", Provider.objects.get())
    assert list(offered(alice)) == ["openai:unlisted"]
    assert ModelProfile.objects.filter(name="alpha").exists()
    assert post(admin, f"{PROVIDERS}1/delete/", post="yes").status == 403


def test_a_models_rules_are_not_lost_unawares_and_hold_between_rounds(
    alice, admin, model
):
    row = profile()
    assert not admin.open(f"{MODELS}{row.id}/change/").html.select("input[name=name]")
    assert "everyone can then use" in said(admin.open(f"{MODELS}{row.id}/delete/"))
    assert "everyone can then use" in said(act(admin, MODELS, "delete_selected", row))

    page = alice.send("Hi", tools="calculator")
    model.next_call().use("calculator", {"expression": "1"}).finish()
    call = model.next_call()
    ModelProfile.objects.update(is_enabled=False)
    call.use("calculator", {"expression": "2"}).finish()
    assert alice.when(page, lambda a: a.reason).answer.reason == "model_unavailable"
    assert len(model.calls) == 2
