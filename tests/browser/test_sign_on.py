"""Single sign-on, against a real OpenID provider."""

import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from chatapp.accounts.models import User
from tests.support.client import Client, cookies_for
from tests.support.history import chat
from tests.support.holdfast import ROOT
from tests.support.needs import missing
from tests.support.services import free_port, is_listening, program
from tests.support.staff import act, admin_cookies
from tests.support.tab import Tab
from tests.support.waiting import until


@pytest.fixture
def site(request, serve, context):
    """Holdfast, and its provider's process."""
    if not (ROOT / "node_modules" / "oidc-provider").is_dir():
        missing("Install npm, and run: npm ci")
    port = free_port()
    server = serve(
        CHAT_OIDC_URL=f"http://127.0.0.1:{port}/",
        CHAT_OIDC_CLIENT_ID="holdfast",
        CHAT_OIDC_CLIENT_SECRET="sso-secret",
        CHAT_OIDC_NAME="Team ID",
        CHAT_OIDC_SIGNUP=request.param,
    )
    callback = f"{server.url}/accounts/oidc/sso/login/callback/"
    script = ROOT / "tests" / "support" / "identity.js"
    # The provider's pages ask for a font from elsewhere.
    context.route(
        lambda url: urlsplit(url).hostname != "127.0.0.1", lambda r: r.abort()
    )
    with subprocess.Popen(
        [program("node", "npm"), script, str(port), callback]
    ) as node:
        until(lambda: is_listening(port))
        yield server, node
        node.kill()
    assert "Traceback" not in server.output
    assert "sso-secret" not in server.output


def identify_as(tab, name):
    tab.page.locator("[name=login]").and_(
        tab.page.get_by_placeholder("any login")
    ).fill(name)
    tab.page.locator("[name=password]").fill("any")
    tab.button("Sign-in").click()
    tab.button("Continue").click()


def arrive(context, server, name):
    context.clear_cookies()
    tab = Tab(context.new_page())
    tab.page.goto(server.url)
    tab.button("Sign in with Team ID").click()
    identify_as(tab, name)
    return tab


@pytest.mark.parametrize("site", [None], indirect=True)
def test_a_newcomer_waits_for_approval_and_an_old_account_can_be_linked(site, context):
    server, provider = site
    admin = Client(server.url, admin_cookies())
    tab = arrive(context, server, "nina")
    expect(tab.page.get_by_role("heading")).to_have_text("Waiting for approval")
    act(admin, "/admin/accounts/user/", "enable", User.objects.get(username="nina"))
    tab = arrive(context, server, "nina")
    expect(tab.box).to_be_visible()
    tab.page.goto(f"{server.url}/accounts/password/")
    expect(tab.page.get_by_text("You can sign in with Team ID.")).to_be_visible()

    chat("An old chat", "Hello")
    context.clear_cookies()
    cookies = cookies_for("alice").items()
    context.add_cookies(
        [{"name": n, "value": v, "url": server.url} for n, v in cookies]
    )
    tab.page.goto(f"{server.url}/accounts/")
    tab.button("Link this account to Team ID").click()
    identify_as(tab, "a.liddell")
    expect(tab.page.get_by_text("You can sign in with Team ID.")).to_be_visible()
    tab = arrive(context, server, "a.liddell")
    expect(tab.link("An old chat")).to_be_visible()

    provider.kill()
    provider.wait()
    context.clear_cookies()
    tab.page.goto(server.url)
    tab.button("Sign in with Team ID").click()
    expect(tab.page.get_by_role("heading")).to_have_text("Single sign-on did not work")


@pytest.mark.parametrize("site", [None], indirect=True)
def test_an_identity_that_made_an_account_by_mistake_can_be_moved(site, context):
    server, _ = site
    admin, users = Client(server.url, admin_cookies()), "/admin/accounts/user/"
    alice = cookies_for("alice").items()
    tab = arrive(context, server, "alice")
    expect(tab.page.get_by_role("heading")).to_have_text("Waiting for approval")
    tab.page.reload()
    expect(tab.page.get_by_role("heading")).to_have_text("Waiting for approval")
    row = admin.open(f"{users}?state=waiting").html.select_one("#result_list tbody tr")
    assert row.select_one(".field-person").text == "team@example.com"
    assert row.select_one(".field-linked_as").text == "alice"

    context.add_cookies([{"name": n, "value": v, "url": server.url} for n, v in alice])
    tab.page.goto(f"{server.url}/accounts/")
    tab.button("Link this account to Team ID").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("to a different account")
    expect(tab.page.get_by_role("status")).to_contain_text("Ask an admin to unlink it")

    act(admin, users, "unlink", User.objects.get(awaits_approval=True))
    tab.button("Link this account to Team ID").click()
    expect(tab.page.get_by_role("status")).to_contain_text("has been connected")
    assert User.objects.get(socialaccount__uid="alice").username == "alice"


@pytest.mark.parametrize("site", ["closed"], indirect=True)
def test_a_newcomer_who_is_not_admitted_is_told_so_after_a_reload_too(site, context):
    admin_cookies()
    tab = arrive(context, site[0], "nina")
    expect(tab.page.get_by_role("heading")).to_have_text("No new accounts")
    tab.page.reload()
    expect(tab.page.get_by_role("heading")).to_have_text("No new accounts")


@pytest.mark.parametrize("site", ["open"], indirect=True)
def test_a_name_at_the_provider_never_opens_a_local_account(site, context):
    server, _ = site
    admin_cookies()
    tab = arrive(context, server, "root")
    expect(tab.box).to_be_visible()
    assert tab.page.goto(f"{server.url}/admin/").status == 403
    assert User.objects.filter(socialaccount__uid="root", is_superuser=False).exists()

    # Or a new account would bring a new budget.
    tab.page.goto(f"{server.url}/accounts/delete/")
    tab.page.get_by_label("Type your username").fill(
        User.objects.get(is_superuser=False).username
    )
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("heading")).to_have_text("Sign in")
    tab = arrive(context, server, "root")
    expect(tab.page.get_by_role("heading")).to_have_text("Waiting for approval")
