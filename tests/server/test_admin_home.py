"""The admin's home leads with what needs attention."""

import socket
from datetime import timedelta
from decimal import Decimal
from unittest import mock

import pytest
from django.contrib.auth.models import Permission
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog import source
from chatapp.catalog.models import Provider
from chatapp.chat import cases
from chatapp.chat.models import Case
from chatapp.config import site
from chatapp.review.models import Read
from chatapp.spending.allowances import Limits, periods
from chatapp.spending.models import Allowance, UsageRecord
from streaming.reasons import Reason
from tests.support.client import cookies_for
from tests.support.databases import on_both_databases
from tests.support.history import chat
from tests.support.staff import Visitor, admin_cookies, reviewer_cookies, said
from tests.support.waiting import until


@pytest.fixture
def root(database):
    return Visitor(admin_cookies())


def words(element):
    return " ".join(element.get_text(" ").split())


def item(visitor, name):
    return visitor.open("/admin/").html.select_one(f"#{name}")


def spend(username, cost, **fields):
    user = User.objects.get_or_create(username=username)[0]
    usual = {"status": "complete", "ended_at": timezone.now(), "input_price": 1}
    UsageRecord.objects.create(user=user, cost=Decimal(cost), **usual | fields)
    return user


def add_gateway(base_url="http://127.0.0.1:1/v1", **fields):
    return Provider.objects.create(name="gateway", base_url=base_url, **fields)


def test_someone_who_waits_is_approved_from_the_home(root):
    assert "Nobody is waiting" in item(root, "waiting").text
    nina = User.objects.create(username="nina", awaits_approval=True, is_active=False)
    home = root.open("/admin/")
    button = home.html.select_one("#waiting button")
    assert words(button) == "Approve nina"
    pressed = {button["name"]: button["value"]}
    assert said(root.submit(home, "#waiting form", **pressed)) == "Accounts changed: 1."
    assert User.objects.get(id=nina.id).is_active

    root.act("/admin/accounts/user/", "disable", nina)
    root.submit(home, "#waiting form", **pressed, csrfmiddlewaretoken=_token(root))
    assert not User.objects.get(id=nina.id).is_active  # an old page enables nobody


def _token(visitor):
    """A new one, or the form would count as a repeat."""
    return visitor.open("/admin/").html.select_one("[name=csrfmiddlewaretoken]")[
        "value"
    ]


def test_open_reports_are_counted_with_none_of_their_words(root):
    for reason in (None, None, Reason.USER_CANCEL):
        answer = chat("Secret", "Secret", reason=reason).messages.latest("id")
        cases.report(answer.id, "Secret")
    Case.objects.filter(pk=Case.objects.earliest("pk").pk).update(state="resolved")
    for reason in (Reason.LENGTH, Reason.USER_CANCEL):
        chat("Secret", "Secret", reason=reason)

    home = root.open("/admin/").html
    assert ("Secret" in str(home), Read.objects.count()) == (False, 0)
    assert home.select_one("#reports .count").text == "2"
    assert "Incomplete answers: 1" in home.text
    queue = root.open(home.select_one("#reports .button")["href"])
    assert len(queue.html.select("[name=case]")) == 2


@on_both_databases
def test_a_provider_is_failing_by_its_latest_request_or_by_many(root):
    add_gateway(offers_all=False)
    closed = Reason.UPSTREAM_CLOSED
    for minutes_apart, reasons, expected in [
        (1, ["", closed], "1 of 2 requests failed"),
        (1, [closed, Reason.USER_CANCEL], "1 of 1 requests failed"),
        (1, [closed, closed, closed, ""], "3 of 4 requests failed"),
        (300, [closed], "The connection to the provider broke."),
        (1, [closed, closed, ""], "No provider"),
        (1, [closed] * 3 + [""] * 10, "No provider"),
        (60, [closed, closed, closed, ""], "No provider"),
        (1500, [closed], "No provider"),
        (
            1,
            [Reason.LENGTH, Reason.CONTEXT_OVERFLOW, Reason.SERVER_LOST],
            "No provider",
        ),
    ]:
        UsageRecord.objects.all().delete()
        for back, reason in enumerate(reversed(reasons), 1):
            at = timezone.now() - timedelta(minutes=back * minutes_apart)
            times = {"started_at": at, "ended_at": at}
            spend("alice", 0, model="gateway:a", reason=reason, **times)
        assert expected in item(root, "providers").text, reasons

    spend("alice", 0, model="gateway:a", reason=closed)
    Provider.objects.update(is_enabled=False)
    assert "gateway" not in item(root, "providers").text


def test_a_provider_that_cannot_list_its_models_is_failing(root, model):
    model.listing = (401, [])
    add_gateway(f"http://127.0.0.1:{model.server_port}/v1")
    until(lambda: "listed. The provider refused" in item(root, "providers").text)
    Provider.objects.update(sealed_key="of another SECRET_KEY")
    assert "enter the key of gateway again" in item(root, "providers").text


def test_the_home_does_not_wait_for_a_silent_provider(root, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_LIST_SECONDS", 3600)
    Allowance.objects.update(monthly_cost=10)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        gateway = add_gateway(f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
        assert item(root, "providers").select_one(".count").text == "0"
        assert not source.of(gateway).listing.refresh().done()


@on_both_databases
@override_settings(CURRENCY="EUR")
def test_this_months_cost_is_set_against_the_budget_that_applies(root):
    Allowance.objects.update(monthly_cost=10)
    for name, cost, own in [
        ("usual", "8.5", None),
        ("raised", "30", {"monthly_cost": 100}),
        ("free", "20", {"ignores_defaults": True}),
        ("paced", "12", {"messages_per_minute": 1}),
        ("barred", "1", {"monthly_cost": 0}),
    ]:
        user = spend(name, cost)
        if own:
            Allowance.objects.create(user=user, **own)
    spend("usual", 99, started_at=periods()["monthly"][0] - timedelta(seconds=1))
    spend("left", 2).delete()
    spend("local", 0, model="gateway:new", input_price=0, input_tokens=5)

    month = item(root, "month")
    assert month.select_one(".count").text == "73.50 EUR"
    assert [words(row) for row in month.select("tbody tr")] == [
        "paced 12.00 EUR 10.00 EUR 120%",
        "usual 8.50 EUR 10.00 EUR 85%",
        "barred 1.00 EUR 0.00 EUR 100%",
        "raised 30.00 EUR 100.00 EUR 30%",
        "free 20.00 EUR No budget",
        "(deleted accounts) 2.00 EUR No budget",
        "local unpriced 10.00 EUR 0%",
    ]
    assert "not counted: gateway:new." in month.text
    for row in month.select("tbody tr:has(progress)"):
        [enforced] = Limits(User.objects.get(username=row.th.text).id).budgets()
        assert row.select(".sum")[1].text == f"{enforced.limit} EUR"


@pytest.mark.parametrize(
    ("permissions", "shown"),
    [
        ([], []),
        (["view_user"], ["waiting"]),
        (["change_user"], ["waiting", "Approve"]),
        (["read_chats"], ["reports"]),
        (["view_provider"], ["providers"]),
        (["view_allowance"], []),
        (["view_usagerecord"], ["month"]),
        (["view_usagerecord", "view_allowance"], ["month", "77.00"]),
    ],
)
def test_each_item_needs_its_permission_and_each_link_opens(
    database, permissions, shown
):
    Allowance.objects.update(monthly_cost=77)
    User.objects.create(username="nina", awaits_approval=True, is_active=False)
    cases.report(chat("Hi", "Hello").messages.latest("id").id, "Look")
    add_gateway(offers_all=False)
    spend("alice", 1, model="gateway:a", reason=Reason.KEY_REFUSED)
    staff = User.objects.create(username="sam", is_staff=True)
    staff.user_permissions.set(Permission.objects.filter(codename__in=permissions))

    sam = Visitor(cookies_for("sam"))
    home = sam.open("/admin/").html
    found = [section["id"] for section in home.select("main section")]
    assert found + [w for w in ("Approve", "77.00") if w in home.text] == shown
    for link in home.select("main a, aside nav a"):
        assert sam.open(link["href"]).status == 200, link


def test_more_users_and_cases_take_no_more_queries(root):
    root.open("/admin/")  # the first view adds up each finished day
    counts = []
    for names in (["a"], "bcdefghijklm"):
        for name in names:
            Allowance.objects.create(user=spend(name, 1), monthly_cost=5)
            chat("Hi", "Cut", username=name, reason=Reason.UPSTREAM_ERROR)
            User.objects.create(username=f"new-{name}", awaits_approval=True)
        with CaptureQueriesContext(connection) as queries:
            month = item(root, "month")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert "3 more on the dashboard" in month.text


def test_the_sidebar_marks_the_one_page_that_is_open(database):
    rita = Visitor(reviewer_cookies())
    conversation = chat("Hi", "Hello")
    for path, name in {
        "/admin/": "Home",
        "/admin/review/": "Queue",
        f"/admin/review/chats/{conversation.id}/": "Chats",
        "/admin/spending/usagerecord/": "Usage records",
    }.items():
        marked = rita.open(path).html.select("aside [aria-current]")
        assert [link.text for link in marked] == [name]


def test_the_currency_is_three_letters():
    for typed, code in {"": "USD", "eur": "EUR"}.items():
        with mock.patch.dict("os.environ", CHAT_CURRENCY=typed):
            assert site.currency() == code
    with (
        mock.patch.dict("os.environ", CHAT_CURRENCY="€"),
        pytest.raises(ImproperlyConfigured, match="such as EUR"),
    ):
        site.currency()
