"""Every page, form, editable list and action that the admin site has.

They are found on the site, so a new one is covered. A new model needs a row in `rows`.
"""

import re
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import wraps
from unittest import mock
from urllib.parse import urljoin
from uuid import uuid4

import pytest
from allauth.socialaccount.models import SocialAccount
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db import connections, transaction
from django.urls import reverse
from django.utils.translation import trans_real

from chatapp.accounts.models import User
from chatapp.api_keys.models import Policy as ApiPolicy
from chatapp.catalog.models import ModelProfile, Provider, SearchEngine, ToolServer
from chatapp.chat import cases
from chatapp.review.models import Read
from chatapp.sharing.models import Policy as SharingPolicy
from chatapp.spending.models import Allowance, UsageRecord
from streaming.reasons import Reason
from tests.support.databases import on_both_databases
from tests.support.history import chat
from tests.support.services import free_port
from tests.support.staff import Visitor, admin_cookies, said
from tests.support.waiting import on_a_thread

REGISTERED = [model for model in apps.get_models() if admin.site.is_registered(model)]
POLICIES = SharingPolicy, ApiPolicy
HUGE = "9" * 30
# The same in every language: names, and the codes that requests hold.
NAMES = {"Holdfast", "UTC", "USD", "root", "Reviewers", "openai:alpha", "http:"}
NAMES |= {
    "Anthropic",
    *("Messages", "OpenAI", "Chat", "Completions", "Responses"),
    *("SearXNG", "Brave"),
    *("Top-p", "CSV", "API"),
    "max_tokens",
    "max_completion_tokens",
}

pytestmark = pytest.mark.usefixtures("quick_passwords")
for_each_model = pytest.mark.parametrize(
    "kind", REGISTERED, ids=lambda m: m._meta.label
)


@pytest.fixture
def root(database):
    return Visitor(admin_cookies())


@pytest.fixture
def rows(root):
    """One of each model. Their text is Chinese, so that any English is the page's."""
    answer = chat("问", "答", username="林", reason=Reason.LENGTH).messages.latest("id")
    cases.report(answer.id, "错")
    user, nowhere = answer.conversation.owner, f"http://127.0.0.1:{free_port()}/v1"
    SocialAccount.objects.create(user=user, provider="sso", uid="47")
    provider = Provider.objects.create(name="1", base_url=nowhere, offers_all=False)
    made = [
        user,
        provider,
        ModelProfile.objects.create(provider=provider, name="甲"),
        ToolServer.objects.create(name="2", url="http://127.0.0.1:1", is_enabled=False),
        SearchEngine.objects.create(url="http://127.0.0.1:1", is_enabled=False),
        Group.objects.create(name="组"),
        Allowance.objects.create(user=User.objects.get(username="root")),
        UsageRecord.objects.get(),
        Read.objects.create(reader="林", route="search"),
        user.api_keys.create(id=uuid4(), name="钥", ending="1234"),
        *(policy.objects.get_or_create(id=1)[0] for policy in POLICIES),
    ]
    return {type(row): row for row in made}


def url(kind, page, *args):
    return reverse(
        f"admin:{kind._meta.app_label}_{kind._meta.model_name}_{page}", args=args
    )


def buttons(page):
    return [button["name"] for button in page.html.select(".submit-row input[name]")]


def blanks_filled(page):
    """Something valid for each empty field of the page's form that needs it."""
    filled = {}
    for field in page.html.select(
        "#content form [required], [type=password], [name=url]"
    ):
        if field.name == "select":
            filled[field["name"]] = field.select("option:not([value=''])")[-1]["value"]
        elif "url" in field["name"]:
            filled[field["name"]] = f"http://127.0.0.1:{free_port()}/v1"
        elif not field.get("value"):
            is_secret = field.get("type") == "password"
            filled[field["name"]] = "a-long-secret" if is_secret else "fresh"
    return filled


def another_value(field):
    if field["type"] == "checkbox":
        return None if field.has_attr("checked") else "on"
    return "7"


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def away_from_playwright(test):
    """A connection test runs a loop, and this thread may have Playwright's."""

    @wraps(test)
    def on_its_own_thread(**fixtures):
        def run():
            with closing(connections["default"]):
                test(**fixtures)

        on_a_thread(run)

    return on_its_own_thread


def assert_confirmed(page, what):
    assert (page.status, page.was_redirected) == (200, True), (what, said(page))
    assert said(page) or page.html.select(".links code"), what


@for_each_model
@on_both_databases
@away_from_playwright
def test_each_form_is_saved_by_each_button(root, rows, kind):
    for path in url(kind, "add"), url(kind, "change", rows[kind].pk):
        for button in buttons(root.open(path)):
            with undone():
                page = root.open(path)
                saved = root.submit(page, **blanks_filled(page), **{button: ""})
                assert_confirmed(saved, (path, button))

    confirmation = root.open(url(kind, "delete", rows[kind].pk))
    if confirmation.status != 403:
        assert_confirmed(root.submit(confirmation), "delete")
        assert not kind.objects.filter(pk=rows[kind].pk).exists()


@for_each_model
@on_both_databases
@away_from_playwright
def test_each_action_runs_and_says_what_it_did(root, rows, kind):
    path = url(kind, "changelist")
    options = root.open(path).html.select("[name=action] option:not([value=''])")
    assert options or kind in POLICIES  # which have one row, and no list
    for action in (option["value"] for option in options):
        with undone():
            page = root.act(path, action, rows[kind])
            if page.html.select("[name=post]"):  # it asks first
                page = root.submit(page)
            if not page.is_download:
                assert_confirmed(page, action)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (m, name)
        for m in REGISTERED
        for name in admin.site.get_model_admin(m).list_editable
    ],
)
def test_each_editable_column_is_saved(root, rows, kind, name):
    page, before = root.open(url(kind, "changelist")), list(kind.objects.values(name))
    field = page.html.select_one(f"[name=form-0-{name}]")
    saved = root.submit(page, _save="", **{field["name"]: another_value(field)})
    assert_confirmed(saved, name)
    assert list(kind.objects.values(name)) != before


def test_the_forms_beside_the_usual_ones_are_saved(root, rows):
    """Whatever a list or a form links to as a button, such as "Invite by link"."""
    pages = [root.open(url(kind, "changelist")) for kind in REGISTERED]
    pages += [root.open(url(kind, "change", rows[kind].pk)) for kind in REGISTERED]
    links = {
        urljoin(page.url, link["href"])
        for page in pages
        for link in page.html.select(".object-tools .addlink, #content a.button")
    }
    extra = sorted(link for link in links if not link.endswith("/add/"))
    assert len(extra) >= 2
    for path in extra:
        page = root.open(path)
        assert_confirmed(root.submit(page, **blanks_filled(page)), path)


@on_both_databases
def test_a_number_too_large_for_any_id_is_refused(root, rows):
    users = url(User, "changelist")
    replies = [
        root.submit(root.open("/admin/review/"), case=HUGE, state="resolved"),
        root.submit(root.open(users), action="disable", _selected_action=HUGE, index=0),
        root.submit(root.open(f"{users}invite/"), username="nina", groups=HUGE),
        root.open(f"{users}?groups__id__exact={HUGE}"),
        root.open(f"/admin/review/?user={HUGE}"),
        root.open(f"/admin/review/answers/{HUGE}/"),
    ]
    assert {reply.status for reply in replies} <= {200, 400, 404}
    assert not User.objects.filter(username="nina").exists()


def test_times_are_the_readers_and_say_so(root, rows):
    UsageRecord.objects.update(started_at=datetime(2026, 3, 1, 20, 30, tzinfo=UTC))
    record = rows[UsageRecord]
    root.django.cookies["timezone"] = "Asia/Tokyo"
    listed = root.open(url(UsageRecord, "changelist")).html
    assert listed.select_one(".field-started").text == "2026-03-02 05:30 JST"
    answer = root.open(f"/admin/review/answers/{record.answer_id}/").html
    assert "2026-03-02 05:30:00 JST" in answer.text
    detail = root.open(url(UsageRecord, "change", record.id)).html
    assert "2026-03-02 05:30 JST" in detail.text
    assert "Time zone: Asia/Tokyo" in detail.text


def test_no_page_has_words_that_cannot_be_translated(rows):
    """Another test sees to it that the catalogues are complete."""
    root = Visitor(admin_cookies(), accept_language="zh-hans")
    paths = ["/admin/", f"/admin/review/answers/{rows[UsageRecord].answer_id}/"]
    paths += [
        f"/admin/review/{page}" for page in ("", "running/", "chats/", "dashboard/")
    ]
    for kind in REGISTERED:
        paths += [url(kind, "changelist"), url(kind, "add")]
        paths += [url(kind, page, rows[kind].pk) for page in ("change", "delete")]

    translate = trans_real.DjangoTranslation.gettext

    def marked(catalogue, text):
        translated = translate(catalogue, text)
        return translated if "\x04" in text else f"⟦{translated}⟧"  # pgettext's own

    found = {}
    with mock.patch.object(trans_real.DjangoTranslation, "gettext", marked):
        for path in paths:
            page = root.open(path).html.body
            # Django stores its permissions' names in English, and a chat is an id.
            unread = "script, template, select[name$=permissions], .field-chat"
            for element in page.select(unread):
                element.decompose()
            text, removed = page.get_text(" "), True
            while removed:
                text, removed = re.subn("⟦[^⟦⟧]*⟧", " ", text)
            text = re.sub(r"HF-\d+", "", text)
            if words := set(re.findall(r"[A-Za-z][\w:-]{2,}", text)) - NAMES:
                found[path] = words
    assert not found, "\n".join(f"{path} {words}" for path, words in found.items())
