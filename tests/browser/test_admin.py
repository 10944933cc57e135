"""The admin's pages, and the account forms, under a real mouse."""

import pytest
from playwright.sync_api import expect

from chatapp.accounts.models import User
from chatapp.catalog.models import ModelProfile, Provider
from tests.support.staff import admin_cookies
from tests.support.tab import Tab

PASSWORD = "a long walk by the sea"
MODELS = "/admin/catalog/modelprofile/"


@pytest.fixture
def page(server, context):
    return context.new_page()


@pytest.fixture
def root(server, context, page):
    cookies = admin_cookies().items()
    context.add_cookies(
        [{"name": n, "value": v, "url": server.url} for n, v in cookies]
    )
    return page


@pytest.fixture
def alpha(server):
    return ModelProfile.objects.create(provider=Provider.objects.get(), name="alpha")


def click_twice(page, name):
    """The second press abandons the first one's request, which is on its way."""
    page.get_by_role("button", name=name).evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 100); }"
    )


def fill_passwords(page):
    for field in page.locator("input[autocomplete=new-password]").all():
        field.fill(PASSWORD)


def test_a_price_is_changed_in_the_list(server, root, alpha):
    root.goto(server.url + MODELS)
    root.fill("[name=form-0-input_price]", "2.5")
    root.get_by_role("button", name="Save").click()
    expect(root.locator(".messagelist")).to_contain_text("1 model was changed")
    assert ModelProfile.objects.get().input_price == 2.5


def test_a_group_added_with_the_plus_gets_a_ticked_checkbox(server, root, alpha):
    root.goto(f"{server.url}{MODELS}{alpha.id}/change/")
    with root.expect_popup() as opened:
        root.click("#add_id_groups")
    opened.value.get_by_label("Name:").fill("R&D <b>")
    opened.value.get_by_role("button", name="Save").click()
    expect(root.get_by_role("checkbox", name="R&D <b>")).to_be_checked()
    root.get_by_role("button", name="Save", exact=True).click()
    expect(root.locator(".field-open_to")).to_have_text("R&D <b>")


def test_reloading_a_reset_link_resets_nothing(server, root):
    User.objects.create(username="nina")
    root.goto(f"{server.url}/admin/accounts/user/?q=nina")
    root.check("[name=_selected_action]")
    root.select_option("[name=action]", "reset")
    root.click("[name=index]")
    link = root.locator(".links code").text_content()
    root.reload()
    expect(root.locator(".links code")).to_have_text(link)

    root.context.clear_cookies()
    root.goto(link)
    fill_passwords(root)
    click_twice(root, "Save and sign in")
    expect(Tab(root).box).to_be_visible()
    expect(root.locator(".greeting")).to_contain_text("signed in as nina")


@pytest.mark.settings(CHAT_SIGNUP="approval")
def test_a_double_click_asks_for_one_account(server, page):
    admin_cookies()
    page.goto(f"{server.url}/accounts/signup/")
    page.get_by_label("Username").fill("nina")
    fill_passwords(page)
    click_twice(page, "Ask for an account")
    expect(page.get_by_role("heading")).to_have_text("Waiting for approval")
    page.reload()
    expect(page.get_by_role("heading")).to_have_text("Waiting for approval")


def test_a_double_click_changes_a_password_and_says_so(server, page):
    User.objects.create_user("nina", password="the old one")
    page.goto(f"{server.url}/accounts/password/")
    page.fill("[name=login]", "nina")
    page.fill("[name=password]", "the old one")
    click_twice(page, "Sign in")
    page.fill("[name=oldpassword]", "the old one")
    fill_passwords(page)
    click_twice(page, "Change password")
    expect(page.get_by_role("status")).to_have_text("Password successfully changed.")
    expect(page.locator("h1")).to_have_text("Settings")
