"""The sidebar's list, its menu, and Ctrl+K."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from chatapp import limits
from chatapp.chat.models import Conversation
from tests.support.history import chat


def rows(tab):
    return tab.page.locator("#chats a[id]")


def choose(tab, title, item):
    row = tab.page.locator("#chats li", has_text=re.compile(title))
    row.hover()
    row.get_by_role("link", name="Options").click()
    tab.page.locator("#chat-menu").get_by_text(item, exact=True).click()


def test_a_chat_is_renamed_in_place_and_pinned(open_chat):
    tab = open_chat(chat("Old", "Hello"))
    title = tab.page.get_by_role("textbox", name="Title")
    choose(tab, "Old", "Rename")
    title.fill("Never")
    title.press("Escape")
    expect(rows(tab)).to_have_text(["Old"])

    choose(tab, "Old", "Rename")
    title.fill("<b>New</b>")
    with tab.page.expect_response(lambda r: r.ok and "/chats/" in r.url):
        chat("Meanwhile", "Hello")
        tab.set_hidden(False)
    expect(title).to_be_focused()
    title.press("Enter")
    expect(tab.page.locator("h1")).to_have_text("<b>New</b>")
    expect(rows(tab)).to_have_text(["Meanwhile", "<b>New</b>"])

    choose(tab, "New", "Pin")
    expect(rows(tab)).to_have_text(["<b>New</b>", "Meanwhile"])
    choose(tab, "New", "Unpin")
    expect(rows(tab)).to_have_text(["Meanwhile", "<b>New</b>"])


def test_a_title_that_was_not_saved_does_not_stay_in_the_list(open_chat):
    tab = open_chat(chat("Old", "Hello"))
    tab.page.route("**/rename/", lambda route: route.abort())
    choose(tab, "Old", "Rename")
    tab.page.keyboard.type("New\n")
    expect(tab.error).to_contain_text("could not be reached")
    expect(rows(tab)).to_have_text(["Old"])


def test_the_menu_and_the_selection_close_as_one_expects(open_chat):
    chat("Other", "Hello")
    tab = open_chat(chat("Open", "Hello"))
    menu, opener = tab.page.locator("#chat-menu"), tab.link("Options").first
    tab.link("Open").hover()
    for is_open in True, False, True:
        opener.click()
        expect(menu).to_be_visible(visible=is_open)
    tab.page.keyboard.press("Tab")
    expect(menu).to_be_hidden()
    expect(tab.link("Other")).to_be_focused()

    choose(tab, "Other", "Select several")
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator("#selection")).to_be_hidden()
    choose(tab, "Other", "Move to a project")
    tab.page.get_by_role("dialog").get_by_role("link", name="New project").click()
    tab.page.get_by_label("Name").press("Escape")
    choose(tab, "Other", "Delete")
    tab.button("Delete").click()
    expect(tab.box).to_be_focused()


def test_several_chats_are_moved_or_deleted_together(open_chat):
    first, *_ = [chat(title, "Hello") for title in ("A1", "B2", "C3", "D4", "E5")]
    project = first.owner.projects.create(name="Harbour")
    tab = open_chat(first)
    choose(tab, "E5", "Select several")
    tab.link("C3").click(modifiers=["Shift"])
    tab.page.get_by_role("checkbox", name="D4").uncheck()
    tab.refreshed()
    expect(tab.page.locator("#selection")).to_contain_text("Selected: 2")
    tab.button("Move the selected chats").click()
    tab.page.get_by_label("Move to").select_option("Harbour")
    tab.button("Move").dblclick()
    expect(tab.page.locator("#selection")).to_be_hidden()
    expect(tab.link("E5")).to_be_hidden()
    assert {it.title for it in project.chats.all()} == {"E5", "C3"}

    choose(tab, "B2", "Select several")
    tab.link("A1").click()
    tab.button("Delete the selected chats").click()
    expect(tab.page.locator("[data-chosen] li")).to_have_text(["B2", "A1"])
    tab.button("Delete").click()
    expect(tab.page.locator("#welcome")).to_be_visible()
    assert not Conversation.objects.filter(title__in=["A1", "B2"]).exists()
    assert Conversation.objects.count() == 4


def test_older_chats_come_as_the_list_is_scrolled_and_it_keeps_its_place(open_chat):
    size = limits.CONVERSATIONS_PER_PAGE
    newest = chat("Newest", "Hello")
    Conversation.objects.bulk_create(
        Conversation(owner=newest.owner, title=f"No. {n}") for n in range(size + 20)
    )
    tab = open_chat(newest)
    expect(rows(tab)).to_have_count(size)
    last = tab.link(rows(tab).last.text_content())
    last.scroll_into_view_if_needed()
    expect(rows(tab)).to_have_count(size + 21)
    expect(last).to_be_in_viewport()
    expect(tab.link("Older chats")).to_have_count(0)


def test_the_sidebar_stays_collapsed(tab):
    tab.button("Hide the sidebar").click()
    expect(tab.button("Show the sidebar")).to_be_focused()
    tab.page.reload()
    expect(tab.page.locator("#sidebar")).to_be_hidden()
    expect(tab.link("New chat")).to_be_visible()
    tab.button("Show the sidebar").click()
    expect(tab.button("Hide the sidebar")).to_be_focused()


def test_ctrl_k_searches_as_you_type(open_chat):
    tea, _ = chat("Drinks", "Oolong is a tea"), chat("Food", "Oats are a grain")
    tab = open_chat(chat("Here", "Hello"))
    options = tab.page.get_by_role("dialog").get_by_role("option")
    tab.page.keyboard.press("Control+k")
    expect(options).to_have_text(["Here", "Food", "Drinks"])
    tab.page.keyboard.type("zzz")
    expect(tab.page.get_by_role("dialog")).to_contain_text("No chat matches")
    tab.page.keyboard.press("Escape")

    tab.page.keyboard.press("Control+k")
    tab.page.keyboard.type("is a")
    expect(options).to_have_count(1)
    tab.page.get_by_role("dialog").get_by_role("combobox").fill("oolo")
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator("h1")).to_have_text(tea.title)


@pytest.mark.browser(
    has_touch=True, is_mobile=True, viewport={"width": 390, "height": 800}
)
def test_on_a_phone_targets_are_large_and_no_field_makes_it_zoom(open_chat):
    too_small = """controls => [...document.querySelectorAll(controls)]
        .filter(it => it.checkVisibility())
        .filter(it => (it.closest(".search, .chip") ?? it).offsetHeight < 44
            || it.form && !it.matches("button")
                && parseFloat(getComputedStyle(it).fontSize) < 16)
        .map(it => it.outerHTML.slice(0, 120))"""
    controls = "a, button, summary, select, textarea, input"
    tab = open_chat(chat("Hi", "```sh\nls\n```"))
    expect(tab.link("New chat")).to_be_visible()
    tab.button("More actions").click()
    assert tab.page.evaluate(too_small, controls) == []
    tab.button("Chats").click()
    assert tab.page.evaluate(too_small, controls) == []


def test_the_manifest_makes_it_installable(tab):
    browser = tab.page.context.new_cdp_session(tab.page)
    manifest = browser.send("Page.getAppManifest")
    assert (manifest["errors"], manifest["manifest"]["display"]) == ([], "kStandalone")
    for icon in manifest["manifest"]["icons"]:
        data = tab.page.request.get(icon["url"]).body()
        assert icon["sizes"] == "{}x{}".format(*Image.open(io.BytesIO(data)).size)
    assert len(manifest["manifest"]["icons"]) == 2
