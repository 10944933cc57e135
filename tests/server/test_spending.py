"""Usage records, and the limits that are counted from them."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from unittest.mock import patch

import pytest
from django.utils import timezone

from chatapp.accounts.models import User
from chatapp.catalog.models import ModelProfile, Provider
from chatapp.chat.models import Message
from chatapp.spending import allowances
from chatapp.spending.models import Allowance, UsageRecord
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.staff import post
from tests.support.waiting import until

DATE_TOKENS = 8  # of the system prompt


def set_defaults(**limits):
    Allowance.objects.filter(user=None).update(
        **dict.fromkeys(Allowance.LIMITS) | limits
    )


def price(**facts):
    ModelProfile.objects.create(
        provider=Provider.objects.get(),
        name="alpha",
        input_price=1000,
        output_price=10_000,
        **facts,
    )


def usage(page):
    record = UsageRecord.objects.get(answer_id=page.answer.id)
    return record.input_tokens, record.output_tokens, record.is_estimated, record.cost


@pytest.mark.settings(CHAT_LEASE_SECONDS=1)
@pytest.mark.process
def test_an_answer_with_no_report_is_estimated_however_it_ends(server, alice, model):
    price()
    estimate = (10 + 4 + DATE_TOKENS, 25, True, Decimal("0.272"))
    stopped = alice.send("word" * 10)
    call = model.next_call().say("word" * 25)
    alice.stop(alice.showing(stopped, "word"))
    assert call.hung_up()
    assert usage(stopped) == estimate
    until(lambda: UsageRecord.objects.get().request_id == "req_42")
    post(alice, f"{stopped.path}delete/")
    assert usage(stopped) == estimate

    lost = alice.send("word" * 10)
    model.next_call().say("word" * 25)
    alice.showing(lost, "word")
    server.kill()
    server.start()
    assert alice.ended(lost).answer.reason == "server_lost"
    assert usage(lost) == estimate


@on_both_databases
def test_limits_hold_for_simultaneous_requests_to_two_processes(server, serve, model):
    price(output_tokens=100)
    clients = [Client(s.url, cookies_for("alice")) for s in (server, serve())] * 4
    for limit in [
        {"messages_per_minute": 3},
        {"concurrent_answers": 3},
        {"daily_tokens": 300},  # each answer may take 13 + 100
        {"monthly_cost": 3},  # and cost 1.013
    ]:
        set_defaults(**limit)
        forms = [(client, client.open()) for client in clients]
        with ThreadPoolExecutor(len(forms)) as threads:
            pages = list(threads.map(lambda form: form[0].send("Hi", form[1]), forms))
        assert sorted(page.status for page in pages) == [200] * 3 + [429] * 5, limit
        assert {page.draft for page in pages if page.status == 429} == {"Hi"}
        assert Message.objects.count() == 6
        for call in [model.next_call() for _ in range(3)]:
            call.finish()
        until(lambda: not Message.objects.filter(status="streaming").exists())
        Message.objects.all().delete()
        UsageRecord.objects.all().delete()


def test_a_refusal_says_when_it_lifts_and_an_admin_can_lift_it(alice, admin, model):
    set_defaults(daily_tokens=20, concurrent_answers=1)
    page, call = alice.send("Hi"), model.next_call().say("Hello")
    assert "when one of your running answers has ended" in alice.send("Two").error
    call.finish("length")
    page = alice.ended(page)
    set_defaults(daily_tokens=10, concurrent_answers=1)

    tomorrow = UsageRecord.objects.get().started_at.date() + timedelta(days=1)
    alice.http.cookies.set("timezone", "Asia/Shanghai")
    for refused in (
        alice.send("Two"),
        alice.retry(page),
        alice.go_on(page),
        alice.edit(page, "Two"),
    ):
        assert (refused.status, refused.error) == (
            429,
            "You have reached your limit (tokens a day: 10). "
            f"It lifts on {tomorrow} 08:00 CST.",
        )
    assert "10 of 10" in alice.open("/settings/usage/").html.text

    own = {"user": User.objects.get(username="alice").id, "messages_per_minute": 2}
    post(admin, "/admin/spending/allowance/add/", **own, daily_tokens=1000)
    assert alice.send("Two").status == 200
    assert "(messages per minute: 2). It lifts in " in alice.send("Three").error
    UsageRecord.objects.update(started_at=timezone.now() - timedelta(seconds=61))
    assert "(answers at once: 1)" in alice.send("Three").error
    Allowance.objects.exclude(user=None).update(
        ignores_defaults=True, daily_tokens=None
    )
    assert alice.send("Three").status == 200
    set_defaults(monthly_cost=0)
    assert "An admin can raise it." in admin.send("Hi").error


def test_what_a_running_answer_holds_is_shown_while_it_counts(alice, model):
    price(output_tokens=100)
    set_defaults(daily_tokens=50)
    page, call = alice.send("Hi"), model.next_call()
    assert "used 13, and 100 is held for running answers" in alice.send("Two").error
    limit = alice.open("/settings/usage/").html.select_one(".limit")
    assert "13 of 50" in limit.text
    assert "Another 100 is held" in limit.text

    call.say("Hello").finish()
    alice.ended(page)
    assert not alice.open("/settings/usage/").html.select(".held")


def test_tool_rounds_are_recorded_and_end_with_the_budget(alice, model):
    set_defaults(daily_tokens=15, messages_per_minute=1, concurrent_answers=1)
    page = alice.send("Hi", tools="calculator")
    for _ in range(2):
        model.next_call().use("calculator", {"expression": "1+1"}).finish("tool_calls")
    alice.when(page, lambda answer: answer.reason == "over_budget")
    records = UsageRecord.objects.order_by("id")
    assert list(
        records.values_list("is_tool_round", "input_tokens", "output_tokens")
    ) == [
        (False, 7, 3),
        (True, 7, 3),
        (True, 0, 0),
    ]
    assert len(model.calls) == 2


@pytest.mark.parametrize(
    ("now", "day_ends", "month_ends"),
    [
        ((2027, 1, 31, 23, 59), (2027, 2, 1), (2027, 2, 1)),
        ((2028, 2, 1, 0, 0), (2028, 2, 2), (2028, 3, 1)),
        ((2026, 12, 25, 12, 0), (2026, 12, 26), (2027, 1, 1)),
    ],
)
def test_periods(now, day_ends, month_ends):
    with patch.object(timezone, "now", lambda: datetime(*now, tzinfo=UTC)):
        ends = [end for _, end in allowances.periods().values()]
    assert ends == [datetime(*day_ends, tzinfo=UTC), datetime(*month_ends, tzinfo=UTC)]
