"""Keys to the API, in the settings and in the admin."""

import pytest
from django.contrib.auth.models import Group
from playwright.sync_api import expect

from chatapp import limits
from chatapp.api_keys.models import Key
from tests.browser import test_admin_look
from tests.browser.test_admin_look import AUDIT, OVERFLOW
from tests.browser.test_settings import open_settings
from tests.support.api import http_for, key_for
from tests.support.tab import Tab

LONGEST_NAME = "W" * limits.API_KEY_NAME_CHARS
PASTE = "navigator.clipboard.readText()"

axe, page = test_admin_look.axe, test_admin_look.page
with_clipboard = pytest.mark.browser(permissions=["clipboard-read", "clipboard-write"])


def name_box(tab):
    return tab.page.get_by_label("Name of a new key")


def new_key(tab):
    return tab.page.get_by_label("Your new key")


def names(tab):
    return tab.page.locator("#api-keys strong")


def status_with(server, key):
    return http_for(server.url, key).get("/models").status_code


@with_clipboard
def test_a_key_is_made_copied_and_never_shown_again(server, tab):
    open_settings(tab, "API keys")
    expect(tab.page.get_by_role("dialog")).to_contain_text(f"{server.url}/v1")
    name_box(tab).fill("Editor")
    tab.button("Make key").dblclick()
    expect(new_key(tab)).to_be_focused()
    expect(name_box(tab)).to_have_value("")
    tab.button("Copy").click()
    assert status_with(server, tab.until(lambda: tab.page.evaluate(PASTE))) == 200

    tab.page.keyboard.press("Escape")
    open_settings(tab, "API keys")
    expect(new_key(tab)).to_have_count(0)
    expect(names(tab)).to_have_text(["Editor"])


@with_clipboard
def test_on_a_page_by_itself_a_key_survives_a_double_click_and_is_copied(
    server, open_tab
):
    tab = open_tab(f"{server.url}/settings/keys/")
    name_box(tab).fill("Editor")
    tab.page.evaluate("""addEventListener("submit", (event) => {
        window.submits = (window.submits ?? 0) + 1;
        event.preventDefault();
    })""")
    tab.button("Make key").dblclick()
    assert tab.page.evaluate("submits") == 1

    tab.page.reload()
    name_box(tab).fill("Editor")
    name_box(tab).press("Enter")
    secret = new_key(tab).input_value()
    tab.page.wait_for_load_state()
    tab.button("Copy").click()
    tab.until(lambda: tab.page.evaluate(PASTE) == secret)


def test_after_a_lost_reply_the_key_is_listed_and_another_can_be_made(server, tab):
    def lose_reply(route):
        route.fetch()
        route.abort()

    open_settings(tab, "API keys")
    tab.page.route("**/settings/keys/", lose_reply, times=1)
    name_box(tab).fill("Editor")
    for problem in ("could not be reached", "made already"):
        name_box(tab).press("Enter")
        expect(tab.page.get_by_role("dialog")).to_contain_text(problem)
    expect(names(tab)).to_have_text(["Editor"])
    name_box(tab).press("Enter")
    assert status_with(server, new_key(tab).input_value()) == 200


def test_revoking_asks_first_and_other_tabs_take_it_calmly(server, tab, open_tab):
    kept, leaked = key_for(name="Kept"), key_for(name="Leaked")
    asking, listing = open_tab(server.url), open_tab(server.url)
    for each in (tab, asking, listing):
        open_settings(each, "API keys")
    for each in (tab, asking):
        each.link("Revoke").first.click()
        expect(each.page.get_by_role("dialog")).to_contain_text(
            f"“Leaked” (…{leaked[-4:]})"
        )
    tab.link("Cancel").click()
    expect(names(tab)).to_have_text(["Leaked", "Kept"])
    assert status_with(server, leaked) == 200

    tab.link("Revoke").first.click()
    tab.button("Revoke").dblclick()
    expect(names(tab)).to_have_text(["Kept"])
    asking.button("Revoke").click()
    listing.link("Revoke").first.click()
    for each in (asking, listing):
        expect(names(each)).to_have_text(["Kept"])
    assert (status_with(server, kept), status_with(server, leaked)) == (200, 401)


@pytest.mark.browser(java_script_enabled=False)
def test_with_no_script_a_reload_makes_no_second_key(server, tab):
    open_settings(tab, "API keys")
    name_box(tab).fill("Editor")
    tab.button("Make key").click()
    secret = new_key(tab).input_value()
    expect(tab.button("Copy")).to_be_hidden()
    tab.page.reload()
    expect(tab.page.get_by_role("alert")).to_contain_text("made already")
    expect(new_key(tab)).to_have_count(0)
    expect(names(tab)).to_have_text(["Editor"])
    assert status_with(server, secret) == 200

    tab.link("Revoke").click()
    tab.button("Revoke").click()
    expect(name_box(tab)).to_be_visible()
    assert status_with(server, secret) == 401


def test_an_admin_limits_the_api_to_a_group(server, page):
    Group.objects.create(name="Developers")
    key, admin = key_for(), Tab(page)
    page.goto(f"{server.url}/admin/")
    admin.link("Access to the API").first.click()
    page.get_by_label("Developers").check()
    admin.button("Save").click()
    expect(page.locator(".errorlist")).to_contain_text("Members of these groups")

    for audience, status in ("Members of these groups", 403), ("Everyone", 200):
        page.get_by_label("Who may use the API").select_option(audience)
        with page.expect_navigation():
            admin.button("Save").click()
        expect(page.get_by_label("Developers")).to_be_checked()
        assert status_with(server, key) == status


def test_an_admin_revokes_a_key_and_its_history_says_so(server, page):
    kept, leaked = key_for(name="Kept"), key_for(name="Leaked")
    admin = Tab(page)
    page.goto(f"{server.url}/admin/api_keys/key/")
    for _ in range(2):
        page.get_by_role("checkbox", name="Leaked").check()
        page.locator("[name=action]").select_option("Revoke")
        with page.expect_navigation():
            admin.button("Go").click()
        expect(page.locator(".messagelist")).to_have_text("1 key is revoked.")
    assert (status_with(server, kept), status_with(server, leaked)) == (200, 401)

    page.get_by_text("Filters").click()
    page.locator(".fold").get_by_role("link", name="Revoked").click()
    expect(page.locator(".field-name")).to_have_text(["Leaked"])
    admin.link("Leaked").click()
    expect(admin.link("History")).to_be_visible()
    expect(admin.button("Save")).to_have_count(0)
    admin.link("History").click()
    expect(page.locator("#change-history tbody tr")).to_contain_text(["Revoked"])
    expect(page.locator("#change-history tbody tr")).to_have_count(1)


@pytest.mark.browser(locale="zh-CN")
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_no_page_breaks_an_axe_rule_or_overflows(server, page, axe, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    key_for("root", LONGEST_NAME)
    key_id = Key.objects.get().id
    for path in (
        "settings/keys/",
        f"settings/keys/{key_id}/revoke/",
        "admin/api_keys/policy/",
        f"admin/api_keys/key/{key_id}/change/",
        "admin/api_keys/key/",
    ):
        page.goto(f"{server.url}/{path}")
        page.evaluate(f"void function () {{ {axe} }}()")
        assert (page.evaluate(AUDIT), page.evaluate(OVERFLOW)) == ([], False), path
    expect(page.locator(".field-owner")).to_be_in_viewport()
