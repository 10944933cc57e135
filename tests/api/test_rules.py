"""Keys, and the rules that the API shares with the page."""

import re
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.utils import timezone

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.api.models import ApiRequest
from chatapp.api_keys.models import Key, Policy
from chatapp.catalog.models import ModelProfile, Provider
from chatapp.chat import deletion
from chatapp.spending.models import Allowance, UsageRecord
from tests.support import staff
from tests.support.api import (
    HELLO,
    answers,
    chatting,
    ended_answer,
    http_for,
    key_for,
    read_until,
    refusal,
    responding,
    sdk_for,
)
from tests.support.client import Page
from tests.support.databases import on_both_databases, on_postgres


def answered(sdk, model, **request):
    reply = chatting(sdk, **request)
    model.next_call().say("Quetzal").finish()
    return reply()


def test_a_key_opens_only_the_api_and_a_cookie_never_does(server, alice, api, key):
    assert api.get("/models").status_code == 200
    assert "/accounts/login/" in api.get(f"{server.url}/settings/").headers["Location"]
    for client in (
        alice.http,
        http_for(server.url, key[:-1]),
        http_for(server.url, "é".encode()),
    ):
        response = client.get(f"{server.url}/v1/models")
        assert (response.status_code, response.json()["error"]["code"]) == (
            401,
            "invalid_api_key",
        )
    assert key not in str(Key.objects.values())


def test_a_key_is_made_once_and_shown_once(server, alice):
    id_ = alice.open("/settings/keys/").html.select_one("[name=id]")["value"]
    assert (
        "name"
        in staff.post(alice, "/settings/keys/", id=id_, name=" ")
        .html.select_one(".error")
        .text
    )
    page = staff.post(alice, "/settings/keys/", id=id_, name="<b>Editor")
    secret = page.html.select_one("#secret")["value"]
    assert http_for(server.url, secret).get("/models").is_success

    again = staff.post(alice, "/settings/keys/", id=id_, name="<b>Editor")
    assert "only once" in again.html.select_one(".error").text
    assert secret not in str(again.html) + alice.http.get("/settings/keys/").text
    assert [it.text for it in again.html.select(".entries strong")] == ["<b>Editor"]


def test_a_refused_key_keeps_the_name_that_was_typed(alice, key, monkeypatch):
    monkeypatch.setattr(limits, "API_KEYS", 1)
    page = staff.post(alice, "/settings/keys/", id="1" * 32, name="Editor")
    assert "Revoke one first" in page.html.select_one(".error").text
    assert (page.status, page.html.select_one("[name=name]")["value"]) == (
        400,
        "Editor",
    )


@on_both_databases
def test_a_revoked_key_is_listed_while_it_is_in_this_months_usage(sdk, model, alice):
    def listed():
        return [
            it.text for it in alice.open("/settings/keys/").html.select("li strong")
        ]

    answered(sdk, model)
    key_for(name="idle")
    Key.objects.update(revoked_at=timezone.now())
    assert listed() == ["script"]
    UsageRecord.objects.update(started_at=timezone.now() - timedelta(days=32))
    assert listed() == []


def test_the_command_prints_a_key_last(server, monkeypatch):
    def create(user):
        call_command("create_api_key", user=user, stdout=(said := StringIO()))
        return said.getvalue().split()[-1]

    User.objects.create(username="bob")
    assert http_for(server.url, create("bob")).get("/models").is_success
    with pytest.raises(CommandError, match="no user named eve"):
        create("eve")
    monkeypatch.setattr(limits, "API_KEYS", 1)
    with pytest.raises(CommandError, match="up to 1 keys"):
        create("bob")


def revoke(alice, admin):
    alice.http.post(f"/settings/keys/{Key.objects.get().id}/revoke/")


def revoke_as_admin(alice, admin):
    staff.act(admin, "/admin/api_keys/key/", "revoke", Key.objects.get())


def disable(alice, admin):
    user = User.objects.get(username="alice")
    user.is_active = False
    user.save()


@pytest.mark.parametrize("shut_out", [revoke, revoke_as_admin, disable])
def test_shutting_a_key_out_ends_its_streams_and_answers(
    sdk, model, alice, admin, shut_out
):
    stream = responding(sdk, stream=True, background=True)()
    call = model.next_call().say("Half")
    read_until(stream, "Half")
    shut_out(alice, admin)
    assert refusal(lambda: list(stream)).code in ("cancelled", "invalid_api_key")
    assert call.hung_up()
    assert refusal(sdk.models.list).status_code == 401


def test_a_revoked_key_stops_reading_another_keys_answer(server, sdk, model, alice):
    id_ = responding(sdk, background=True)().id
    stream = sdk_for(server.url, key_for(name="reader")).responses.retrieve(
        id_, stream=True
    )
    alice.http.post(f"/settings/keys/{Key.objects.get(name='reader').id}/revoke/")
    assert refusal(lambda: list(stream)).code == "invalid_api_key"
    assert answers().get().is_streaming


def test_an_admin_limits_the_api_to_groups_or_turns_it_off(sdk, model, alice):
    stream = responding(sdk, stream=True, background=True)()
    policy, group = (
        Policy.objects.create(audience="groups"),
        Group.objects.create(name="Dev"),
    )
    policy.groups.add(group)
    assert "shut out of the API" in refusal(lambda: list(stream)).message
    assert refusal(sdk.models.list).status_code == 403
    assert not alice.open("/settings/keys/").html.select("[name=name]")
    assert staff.post(alice, "/settings/keys/", id="0" * 32, name="x").status == 400

    group.user_set.add(User.objects.get(username="alice"))
    assert sdk.models.list().data
    Policy.objects.update(audience="nobody")
    assert refusal(sdk.models.list).code == "api_closed"


def test_models_are_those_that_the_user_may_ask(strict_sdk, model):
    sdk = strict_sdk
    other = Provider.objects.create(
        name="b", base_url=f"{model.url}/v1", offers_all=False
    )
    for name in ("alpha", "org/gamma"):
        ModelProfile.objects.create(provider=other, name=name)
    ModelProfile.objects.create(provider=other, name="delta", is_restricted=True)
    ids = [it.id for it in sdk.models.list()]
    assert ids == ["openai:alpha", "beta", "b:alpha", "org/gamma"]
    assert sdk.models.retrieve("org/gamma").owned_by == "b"

    assert "openai:alpha, b:alpha" in refusal(chatting(sdk, model="alpha")).message
    for name in ("delta", "b:delta"):
        assert refusal(chatting(sdk, model=name)).code == "model_not_found"
    reply = chatting(sdk, model="openai:beta")
    model.next_call().say("Hi").finish()
    assert (reply().model, model.calls[0].body["model"]) == ("openai:beta", "beta")


@on_both_databases
def test_allowances_apply_and_say_whether_to_wait(sdk, model):
    def advice():
        error = refusal(chatting(sdk))
        headers = error.response.headers
        assert error.status_code == 429
        return error.code, headers["X-Should-Retry"], int(headers["Retry-After"])

    once = {"extra_headers": {"Idempotency-Key": "1"}}
    answered(sdk, model, **once)
    Allowance.objects.create(messages_per_minute=1)
    code, retry, seconds = advice()
    assert (code, retry, seconds <= 60) == ("rate_limit_exceeded", "true", True)
    Allowance.objects.update(messages_per_minute=None, daily_tokens=10)
    assert advice()[:2] == ("insufficient_quota", "false")
    assert chatting(sdk, **once)().choices[0].message.content == "Quetzal"

    Allowance.objects.update(daily_tokens=1000)
    responding(sdk, background=True, max_output_tokens=5000)()
    assert advice()[:2] == ("rate_limit_exceeded", "true")  # so much is held for it
    assert UsageRecord.objects.latest("id").held_tokens >= 5000


def test_an_admins_longest_answer_holds(sdk, model):
    provider = Provider.objects.get(name="openai")
    ModelProfile.objects.create(provider=provider, name="alpha", output_tokens=100)
    for asked, sent in (None, 100), (5000, 100), (7, 7):
        answered(sdk, model, max_tokens=asked)
        assert model.calls[-1].body["max_tokens"] == sent


@pytest.mark.settings(CHAT_RUNNING_ANSWERS=1)
def test_a_full_server_and_a_crowded_key_say_to_come_back(sdk, model, monkeypatch):
    monkeypatch.setattr(limits, "API_STREAMS", 1)
    stream = responding(sdk, stream=True, background=True)()
    id_ = next(stream).response.id
    for wait, status in (
        (chatting(sdk), 503),
        (lambda: sdk.responses.retrieve(id_, stream=True), 429),
    ):
        response = refusal(wait).response
        assert (response.status_code, response.headers["X-Should-Retry"]) == (
            status,
            "true",
        )


def test_a_crowded_key_is_not_told_to_pay_for_a_second_answer(sdk, model, monkeypatch):
    monkeypatch.setattr(limits, "API_STREAMS", 0)
    for headers, advice in ({}, "false"), ({"Idempotency-Key": "1"}, "true"):
        request = {"stream": True, "background": True, "extra_headers": headers}
        error = refusal(responding(sdk, **request))
        assert error.response.headers["X-Should-Retry"] == advice
        assert sdk.responses.retrieve(error.body["id"]).status == "in_progress"


@on_postgres
@pytest.mark.logs_tracebacks
def test_a_database_that_is_away_is_a_503(serve, database_relay, key):
    api = http_for(serve(DATABASE_URL=database_relay.database_url).url, key)
    database_relay.stop()
    response = api.get("/models")
    assert (response.status_code, response.json()["error"]["code"]) == (
        503,
        "database_away",
    )


def test_an_answer_stays_out_of_the_page_and_is_counted_by_its_key(sdk, model, alice):
    reply = chatting(
        sdk, model="beta", messages=[{"role": "user", "content": "Quetzal?"}]
    )
    model.next_call().say("Quetzal").finish()
    reply()
    answer = answers().get()
    home = alice.open()
    assert home.html.select_one("[name=model] [selected]")["value"] == "openai:alpha"
    for path in ("/", "/search/?q=quetzal", "/export/"):
        assert "Quetzal" not in alice.http.get(path).text
    for path in (
        answer.conversation.get_absolute_url(),
        f"/answers/{answer.id}/retry/",
    ):
        assert alice.http.get(path).status_code == 404

    key_for(name="idle")
    rows = alice.open("/settings/keys/").html.select(".entries li")
    used = {
        row.strong.text: re.search(r"used (\d+) tokens", row.text)[1] for row in rows
    }
    assert used == {"script": "10", "idle": "0"}


def test_review_sees_the_whole_request_and_can_stop_it(sdk, model, reviewer):
    messages = [{"role": "system", "content": "<i>Rules</i>"}, *HELLO]
    reply = chatting(sdk, messages=messages)
    model.next_call()
    answer = answers().get()
    reviewer.http.post(f"/admin/review/answers/{answer.id}/stop/")
    assert "An admin stopped" in refusal(reply).message
    assert ended_answer().reference in reviewer.http.get("/admin/review/?who=all").text
    page = Page(reviewer.http.get(f"/admin/review/answers/{answer.id}/"))
    assert "<i>Rules</i>" in page.html.select_one("details.setup").text
    assert "script" in page.html.select_one(".facts").text


def test_retention_and_a_deleted_account_take_requests_too(sdk, model):
    answered(sdk, model)
    assert deletion.expire_one(timezone.now() + timedelta(seconds=1))
    assert not ApiRequest.objects.exists()
    answered(sdk, model)
    deletion.delete_account(User.objects.get(username="alice"))
    assert (ApiRequest.objects.count(), Key.objects.count()) == (0, 0)
    assert UsageRecord.objects.count() == 2
