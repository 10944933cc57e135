"""A form that is sent twice is done once, and says so both times."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from django.test import override_settings

from chatapp.accounts import first_admin
from chatapp.accounts.models import User
from chatapp.catalog.models import ModelProfile, Provider
from tests.support.client import cookies_for
from tests.support.databases import on_both_databases
from tests.support.staff import Visitor, admin_cookies, said

USERS, PASSWORD = "/admin/accounts/user/", "correct horse 中文"
TWICE = {"password1": PASSWORD, "password2": PASSWORD}

pytestmark = pytest.mark.usefixtures("database", "quick_passwords")


@pytest.fixture
def root(database):
    return Visitor(admin_cookies())


@pytest.fixture
def sign_up_is_open(root):
    with override_settings(SIGNUP="approval"):
        yield


def double_click(visitor, page, **fields):
    """Both requests at once. The browser keeps the reply to one of them."""

    def send(sender):
        try:
            return sender.submit(page, **fields)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(send, [visitor.copy(), visitor]))


def after_a_lost_reply(visitor, page, **fields):
    visitor.copy().submit(page, follow=False, **fields)
    return [visitor.submit(page, **fields)]


repeated = pytest.mark.parametrize("repeat", [double_click, after_a_lost_reply])


def link_on(page):
    return page.html.select_one(".links code").text


def signed_in(username):
    User.objects.create_user(username, password=PASSWORD)
    visitor = Visitor()
    visitor.submit(visitor.open("/"), login=username, password=PASSWORD)
    return visitor


@repeated
@on_both_databases
@pytest.mark.usefixtures("sign_up_is_open")
def test_asking_for_an_account(repeat):
    nina = Visitor()
    for page in repeat(nina, nina.open("/accounts/signup/"), username="nina", **TWICE):
        assert (page.was_redirected, page.html.h1.text) == (
            True,
            "Waiting for approval",
        )
    assert nina.open(page.url).html.h1.text == "Waiting for approval"

    User.objects.update(is_active=True, awaits_approval=False)
    assert "You can sign in now" in said(nina.open(page.url))


@pytest.mark.usefixtures("sign_up_is_open")
def test_asking_again_from_another_tab_is_no_error_but_a_taken_name_is():
    nina, other = Visitor(), Visitor()
    for tab in [nina.open("/accounts/signup/") for _ in range(2)]:
        page = nina.submit(tab, username="nina", **TWICE)
        assert page.html.h1.text == "Waiting for approval"
    refused = other.submit(other.open("/accounts/signup/"), username="nina", **TWICE)
    assert "already exists" in refused.html.text


@repeated
def test_making_the_first_admin(repeat):
    ada = Visitor()
    form, other_tab = (ada.open(first_admin.setup_path()) for _ in range(2))
    pages = repeat(ada, form, username="ada", **TWICE)
    assert {page.html.h1.text for page in pages} == {"New chat"}
    assert "ready. You are signed in as ada." in " ".join(map(said, pages))
    assert "used already" in said(ada.submit(other_tab, username="eve", **TWICE))
    assert (User.objects.get().username, said(ada.open("/"))) == ("ada", "")


@repeated
def test_inviting_and_choosing_a_password(root, repeat):
    pages = repeat(root, root.open(f"{USERS}invite/"), username="nina")
    [link] = {link_on(page) for page in [*pages, root.open(pages[0].url)]}

    nina = Visitor()
    chosen = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    landed = repeat(nina, nina.open(link), **chosen)
    assert {page.html.h1.text for page in landed} == {"New chat"}
    assert "Your password is set." in " ".join(map(said, landed))
    assert "no longer works." in root.open(pages[0].url).html.dd.text


@repeated
def test_resetting_a_password_makes_one_link_for_one_admin(root, repeat):
    nina = User.objects.create_user("nina", password=PASSWORD)
    choice = {"action": "reset", "_selected_action": nina.id, "index": 0}
    pages = repeat(root, root.open(USERS), **choice)
    [link] = {link_on(page) for page in [*pages, root.open(pages[0].url)]}
    assert "Your username is nina" in Visitor().open(link).html.text

    User.objects.create_superuser("second")
    assert not Visitor(cookies_for("second")).open(pages[0].url).html.select("code")
    assert link.split("/")[-2] not in pages[0].url


@repeated
def test_changing_a_password(repeat):
    nina, new = (
        signed_in("nina"),
        {"password1": "a new one!", "password2": "a new one!"},
    )
    form = nina.open("/accounts/password/?next=/")
    for page in repeat(nina, form, oldpassword=PASSWORD, **new):
        assert (page.url, said(page)) == (
            "/accounts/",
            "Password successfully changed.",
        )


@repeated
def test_deleting_ones_account(repeat):
    nina = signed_in("nina")
    for page in repeat(nina, nina.open("/accounts/delete/"), username="nina"):
        assert said(page) == "Your account has been deleted."
    assert not User.objects.exists()


def test_a_repeat_revives_no_session_that_has_ended():
    nina, new = (
        signed_in("nina"),
        {"password1": "a new one!", "password2": "a new one!"},
    )
    form, late = nina.open("/accounts/password/"), nina.copy()
    nina.submit(form, oldpassword=PASSWORD, **new)
    nina.submit(nina.open("/accounts/logout/"))
    assert late.submit(form, oldpassword=PASSWORD, **new).html.h1.text == "Sign in"


def test_testing_a_model_asks_it_once(root, model):
    provider = Provider.objects.create(name="own", base_url=f"{model.url}/v1")
    row = ModelProfile.objects.create(provider=provider, name="alpha")
    form = root.open(f"/admin/catalog/modelprofile/{row.id}/change/")
    with ThreadPoolExecutor(1) as thread:
        pages = thread.submit(double_click, root, form, _test="")
        model.next_call().say("OK").finish()
        assert ["It works" in said(page) for page in pages.result()] == [True, True]
    assert len(model.calls) == 1


def test_the_same_form_counts_again_after_another(root):
    nina, page = User.objects.create(username="nina"), root.open(USERS)
    for action in "disable", "enable", "disable":
        root.submit(page, action=action, _selected_action=nina.id, index=0)
        nina.refresh_from_db()
        assert nina.is_active == (action == "enable")


def test_signing_in_from_two_tabs_and_out_leaves_no_message_behind():
    User.objects.create_superuser("ada", password=PASSWORD)
    ada = Visitor()
    for tab in [ada.open("/") for _ in range(2)]:
        assert (
            ada.submit(tab, login="ada", password=PASSWORD).html.h1.text == "New chat"
        )
    home = ada.open("/admin/")
    assert said(home) == ""
    left = ada.submit(home, "#logout-form")
    assert (left.url, said(left)) == ("/accounts/login/", "You have signed out.")


def test_a_chat_takes_no_message_that_is_meant_for_another_page():
    nina, new = (
        signed_in("nina"),
        {"password1": "a new one!", "password2": "a new one!"},
    )
    nina.submit(
        nina.open("/accounts/password/"), follow=False, oldpassword=PASSWORD, **new
    )
    for path in "/", "/settings/", "/nowhere/":
        assert said(nina.open(path)) == ""
    assert said(nina.open("/accounts/")) == "Password successfully changed."
