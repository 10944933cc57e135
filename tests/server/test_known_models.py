"""What is known of a model, from its listing to the page, the request and the bill."""

from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from chatapp.catalog.models import ModelProfile, Provider
from chatapp.chat.models import Conversation
from chatapp.spending.models import Allowance, UsageRecord
from tests.support.history import long_chat
from tests.support.staff import post, said

pytestmark = pytest.mark.settings(CHAT_OPENAI_MODELS=None)

MODELS = "/admin/catalog/modelprofile/"
PRICES = {
    "prompt": "0.000002",
    "completion": "0.00001",
    "input_cache_read": "0.0000002",
}
WISE = {
    "id": "wise",
    "name": "The Wise One",
    "context_length": 300,
    "pricing": PRICES,
    "architecture": {"input_modalities": ["text", "image"]},
    "reasoning": {"supported_efforts": ["max", "low"]},
}


def options(page):
    return {o["value"]: o for o in page.html.select("#composer [name=model] option")}


def chosen(page, name="model"):
    return page.html.select_one(f"[name={name}] [selected]")["value"]


def answered(alice, model, page, **usage):
    call = model.next_call().say("Hello")
    call.data(choices=[{"finish_reason": "stop"}], usage=usage).close()
    return alice.ended(page), call


def profile(name, **fields):
    return ModelProfile.objects.create(
        provider=Provider.objects.get(), name=name, **fields
    )


def test_the_default_is_a_current_model_until_the_admin_names_one(alice, admin, model):
    gone = {"id": "gpt-9", "shutdown_date": "2020-01-01"}
    names = ["tts-1", "gpt-3.5-turbo", "gpt-4o", "gpt-5-mini", "gpt-5", "gpt-5-pro"]
    model.listing = (200, [gone, *names])
    profile("gpt-9")
    page = alice.open()
    assert list(options(page)) == [f"openai:{name}" for name in names[1:]]
    assert chosen(page) == "openai:gpt-5"
    assert options(page)["openai:gpt-4o"]["data-price"] == "2.5 / 10"

    for key, default in [
        ("openai:gpt-4o", "gpt-4o"),
        ("tts-1", "gpt-4o"),
        ("", "gpt-5"),
    ]:
        assert said(post(admin, f"{MODELS}default/", model=key))
        assert chosen(alice.open()) == f"openai:{default}"


def test_a_new_chat_starts_with_the_last_model_and_another_is_another(alice, model):
    page = alice.send("Hi", model="openai:beta")
    assert chosen(alice.open()) == "openai:beta"
    assert chosen(alice.open(f"/answers/{page.answer.id}/retry/")) == "openai:alpha"
    assert options(alice.open())["openai:beta"]["data-recent"] == "1"


def test_the_listing_gives_the_context_and_prices_cached_tokens_as_cached(alice, model):
    model.listing = (200, [WISE])
    page = alice.open(long_chat(60).get_absolute_url())
    option = options(page)["openai:wise"]
    assert (option.text, option.has_attr("data-images")) == ("The Wise One", True)

    # As Gemini counts: 300 tokens of reasoning show only in the total.
    counts = {"prompt_tokens": 1000, "completion_tokens": 200, "total_tokens": 1500}
    details = {"prompt_tokens_details": {"cached_tokens": 900}}
    page, call = answered(alice, model, alice.send("Hi", page), **counts, **details)
    assert 2 < len(call.turns) < 40
    record = UsageRecord.objects.get(answer_id=page.answer.id)
    assert (record.output_tokens, record.reasoning_tokens) == (500, 300)
    assert record.cost == Decimal(100 * 2 + 900 * Decimal("0.2") + 500 * 10) / 10**6


def test_the_admins_values_win(alice, model):
    model.listing = (200, [WISE])
    profile(
        "wise",
        display_name="Ours",
        context_tokens=9999,
        input_price=1,
        takes_images=False,
    )
    page = alice.open(long_chat(60).get_absolute_url())
    option = options(page)["openai:wise"]
    assert (option.text, option["data-price"]) == ("Ours", "1 / 10")
    assert not option.has_attr("data-images")
    page, call = answered(alice, model, alice.send("Hi", page))
    assert len(call.turns) == 61
    assert UsageRecord.objects.get(answer_id=page.answer.id).cached_price == Decimal(
        "0.1"
    )


def test_an_unpriced_model_never_shows_a_cost_of_zero(alice, admin, model):
    page, _ = answered(
        alice, model, alice.send("Hi"), prompt_tokens=5, completion_tokens=1
    )
    assert options(page)["openai:alpha"]["data-price"] == "unpriced"
    record = UsageRecord.objects.get()
    for client, path in [
        (alice, "/settings/usage/"),
        (admin, "/admin/spending/usagerecord/"),
        (admin, f"/admin/spending/usagerecord/{record.id}/change/"),
    ]:
        text = client.open(path).html.select_one("main, #content").text
        assert "unpriced" in text
        assert "0.00" not in text
    dashboard = admin.open("/admin/review/dashboard/").html
    for part in (".headlines", "#model"):
        assert "unpriced" in dashboard.select_one(part).text
        assert "0.00" not in dashboard.select_one(part).text


def test_a_cost_budget_warns_of_unpriced_models_but_not_of_free_ones(admin):
    profile("alpha", input_price=0, output_price=0)
    assert said(admin.open("/admin/spending/allowance/")) == ""
    Allowance.objects.update(monthly_cost=10)
    for path in ("/admin/spending/allowance/", MODELS):
        assert "unpriced models (1): openai:beta." in said(admin.open(path))


def test_an_effort_stays_with_the_chat_and_goes_only_where_it_is_taken(alice, model):
    model.listing = (200, [WISE | {"context_length": None}, "alpha"])
    page, call = answered(alice, model, alice.send("Hi", reasoning_effort="max"))
    assert call.body["reasoning_effort"] == chosen(page, "reasoning_effort") == "max"
    alice.http.post(f"{page.path}options/", data={"title": "Renamed"})
    for fields, effort in [
        ({"model": "openai:alpha"}, None),
        ({"model": "openai:wise"}, "max"),
        ({"model": "openai:wise", "reasoning_effort": ""}, None),
    ]:
        page, call = answered(alice, model, alice.retry(page, **fields))
        assert call.body.get("reasoning_effort") == effort
    assert Conversation.objects.get().parameters == {}
    assert alice.send("Hi", page, reasoning_effort="vast").status == 400


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_the_model_is_told_the_users_date_and_no_time(alice, model, zone):
    alice.http.cookies["timezone"] = zone
    before = datetime.now(ZoneInfo(zone))
    alice.send("Hi")
    told = model.next_call().system
    days = (before, datetime.now(ZoneInfo(zone)))
    assert told in [f"Today's date is {day:%a, %Y-%m-%d}." for day in days]


def test_a_default_that_the_list_drops_is_no_longer_offered(alice, model):
    model.listing = (200, ["new"])
    profile("old", is_default=True, was_listed=True)
    profile("typed")
    page = alice.open()
    assert (list(options(page)), chosen(page)) == (
        ["openai:new", "openai:typed"],
        "openai:new",
    )


def test_openais_models_have_their_marks_and_their_own_names(alice, model):
    model.listing = (200, ["gpt-3.5-turbo", "o4-mini", "gpt-5", "gpt-5.1"])
    page = alice.send("Hi")
    seeing = [o.has_attr("data-images") for o in options(page).values()]
    assert seeing == [False, True, True, True]
    assert options(page)["openai:o4-mini"].text == "o4-mini"
    assert chosen(alice.open(f"/answers/{page.answer.id}/retry/")) == "openai:gpt-5"
