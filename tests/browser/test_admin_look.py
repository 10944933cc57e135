"""The admin is the chat's own product, for any screen, theme and way of using it."""

import pytest
from playwright.sync_api import expect

from chatapp.accounts.models import User
from chatapp.catalog.models import ModelProfile, Provider
from chatapp.chat import cases
from chatapp.chat.models import Case
from chatapp.spending.models import Allowance, UsageRecord
from streaming.reasons import Reason
from tests.browser import test_everyone
from tests.support.history import chat
from tests.support.staff import admin_cookies
from tests.support.tab import Tab

# To preload a sheet that has an @import, axe would add styles that the CSP refuses.
AUDIT = """async () => (await axe.run({ preload: false })).violations.flatMap(
    ({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""
COLOURS = """(({ color, backgroundColor }) => [color, backgroundColor])(
    getComputedStyle(document.body))"""
PHONE = {"width": 390, "height": 800}

axe, OVERFLOW = test_everyone.axe, test_everyone.OVERFLOW


@pytest.fixture
def page(server, context):
    cookies = admin_cookies().items()
    context.add_cookies(
        [{"name": n, "value": v, "url": server.url} for n, v in cookies]
    )
    return context.new_page()


@pytest.fixture
def answer(server):
    """A reported answer, on a site where everything needs attention."""
    asked = chat("Why? " * 60, "**Because**", reason=Reason.UPSTREAM_CLOSED)
    cases.report(asked.messages.latest("id").id, "It broke off.")
    User.objects.create(username="n" * 60, awaits_approval=True, is_active=False)
    Allowance.objects.update(monthly_cost=10)
    UsageRecord.objects.update(cost=9, input_price=1)
    return asked.messages.latest("id")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_no_page_breaks_an_axe_rule_or_overflows(
    server, page, answer, axe, width, scheme
):
    alpha = ModelProfile.objects.create(provider=Provider.objects.get(), name="alpha")
    owner = answer.conversation.owner_id
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for path in (
        *("", "review/", f"review/answers/{answer.id}/", "review/dashboard/"),
        *("review/chats/", "accounts/user/?state=waiting", "accounts/user/invite/"),
        *(f"accounts/user/{owner}/{verb}/" for verb in ("change", "delete")),
        *("catalog/modelprofile/", f"catalog/modelprofile/{alpha.id}/change/"),
    ):
        page.goto(f"{server.url}/admin/{path}")
        for summary in page.locator(".fold summary").all():
            summary.click()
        page.evaluate(f"void function () {{ {axe} }}()")
        assert (page.evaluate(AUDIT), page.evaluate(OVERFLOW)) == ([], False), path


def test_the_admin_has_the_chats_colours_in_the_users_theme(server, page):
    seen = {}
    for theme in ("", "light", "dark"):
        User.objects.update(theme=theme)
        for device in ("light", "dark"):
            page.emulate_media(color_scheme=device)
            page.goto(f"{server.url}/admin/")
            colours = page.evaluate(COLOURS)
            assert colours == seen.setdefault(theme or device, colours)
            page.get_by_role("link", name="Back to the chat").click()
            expect(Tab(page).box).to_be_visible()
            page.wait_for_load_state()  # the box is there before the stylesheets are
            assert page.evaluate(COLOURS) == colours
    assert seen["light"] != seen["dark"]


@pytest.mark.browser(java_script_enabled=False, viewport=PHONE)
def test_a_report_is_resolved_on_a_phone_with_no_script(server, page, answer):
    page.goto(f"{server.url}/admin/")
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Queue", exact=True).click()
    expect(page.get_by_label("Reason")).to_be_hidden()
    page.get_by_text("Filters").click()
    page.get_by_label("Reason").select_option("The connection to the provider broke.")
    page.get_by_role("button", name="Show").click()
    assert "reason=upstream_closed" in page.url
    page.get_by_role("checkbox", name=answer.reference).check()
    page.get_by_role("button", name="Resolve").click()
    expect(page.locator(".messagelist")).to_contain_text("Resolved")
    assert Case.objects.get().state == "resolved"


def test_a_keyboard_skips_the_sidebar_and_unfolds_the_filters(server, page, answer):
    page.goto(f"{server.url}/admin/review/")
    for key in ("Tab", "Enter", "Tab", "Tab", "Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.get_by_label("State")).to_be_focused()


def test_a_password_form_offers_only_the_button_that_applies(server, page, answer):
    User.objects.filter(username="alice").update(password="md5$salt$hash")
    page.goto(
        f"{server.url}/admin/accounts/user/{answer.conversation.owner_id}/password/"
    )
    expect(page.locator(".submit-row input:visible")).to_have_value("Change password")
