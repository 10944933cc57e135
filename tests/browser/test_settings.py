"""The settings, and the saved prompts that are kept there."""

import pytest
from django.contrib.auth.models import Group
from playwright.sync_api import expect

from chatapp.accounts.models import User
from chatapp.chat.models import Message
from chatapp.saved_prompts.models import SavedPrompt


def open_settings(tab, section):
    if not tab.link("Settings").is_visible():
        tab.page.get_by_text("alice").click()
    tab.link("Settings").click()
    tab.link(section).click()
    expect(tab.link(section)).to_have_attribute("aria-current", "page")


def test_the_theme_changes_at_once_and_each_section_saves_only_itself(tab, open_tab):
    other = open_tab(tab.page.url)
    open_settings(tab, "Instructions")
    tab.page.get_by_label("Instructions for every chat").fill("Be brief.")
    tab.button("Save").click()
    expect(tab.page.get_by_role("dialog")).to_be_hidden()
    open_settings(tab, "General")
    tab.page.get_by_label("Theme").select_option("Dark")
    tab.button("Save").click()
    for each in tab, other, open_tab(tab.page.url):
        expect(each.page.locator("html")).to_have_css("color-scheme", "dark")
    assert User.objects.values_list("theme", "instructions").get() == (
        "dark",
        "Be brief.",
    )


def test_a_prompt_is_saved_found_by_slash_changed_and_deleted(tab, model):
    open_settings(tab, "Prompts")
    tab.link("New prompt").click()
    tab.page.get_by_label("Name").fill("Translate")
    tab.page.get_by_label("Prompt", exact=True).fill("Into Chinese:\n")
    tab.page.reload()
    open_settings(tab, "Prompts")
    tab.link("New prompt").click()
    tab.button("Save").dblclick()
    expect(tab.link("Edit Translate")).to_have_count(1)
    tab.page.keyboard.press("Escape")

    tab.box.press_sequentially("/tra")
    expect(tab.page.get_by_role("option", name="Translate")).to_be_visible()
    tab.box.press("Enter")
    tab.page.reload()
    expect(tab.box).to_have_value("Into Chinese:\n")
    assert not Message.objects.exists()

    tab.box.fill("")
    tab.box.press_sequentially("/etc/hosts?")
    expect(tab.page.locator("#saved-prompts")).to_contain_text("No saved prompt")
    tab.box.press("Enter")
    assert model.next_call().turns == [("user", "/etc/hosts?")]

    expect(tab.box).to_have_value("")
    tab.box.press("/")
    tab.link("Manage prompts").click()
    tab.link("Edit Translate").click()
    tab.button("Delete").click()
    expect(tab.link("New prompt")).to_be_visible()
    assert not SavedPrompt.objects.exists()


@pytest.mark.parametrize("slash", ["/", "、"])
def test_enter_waits_for_a_list_of_prompts_that_is_on_its_way(tab, slash):
    User.objects.get().saved_prompts.create(name="Translate", text="Into Chinese:")
    held = []
    tab.page.route("**/prompts/", lambda route: held.append(route))
    tab.box.fill(slash)
    tab.until(lambda: held)
    tab.box.press_sequentially("tra\n")
    held[0].continue_()
    expect(tab.box).to_have_value("Into Chinese:")
    assert not Message.objects.exists()


def test_a_section_that_cannot_be_fetched_says_so_inside_the_dialog(tab):
    open_settings(tab, "Prompts")
    tab.page.route("**/usage/", lambda route: route.abort())
    tab.link("Usage").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("could not be reached")


@pytest.mark.browser(viewport={"width": 390, "height": 800}, has_touch=True)
def test_on_a_phone_the_sections_leave_most_of_the_screen_to_their_content(tab):
    tab.button("Chats").click()
    open_settings(tab, "Prompts")
    assert tab.page.locator(".pane").bounding_box()["height"] > 500


def test_slash_finds_ones_own_and_the_teams_but_nobody_elses(tab):
    alice, bob = User.objects.get(), User.objects.create(username="bob")
    ours, theirs = alice.groups.create(name="Ours"), Group.objects.create(name="Theirs")
    for name, audience in [
        ("All", {"is_for_everyone": True}),
        ("Group", {"group": ours}),
        ("Other group", {"group": theirs}),
        ("Private", {}),
    ]:
        bob.saved_prompts.create(name=name, text=f"{name} text", **audience)
    alice.saved_prompts.create(name="Zoo", text="Mine")
    tab.box.press("/")
    names = tab.page.locator("#saved-prompts strong")
    expect(names).to_have_text(["Zoo", "All", "Group"])
    tab.box.press("ArrowUp")
    tab.box.press("Tab")
    expect(tab.box).to_have_value("Group text")


def test_a_link_fills_the_composer_once_and_sends_nothing(tab):
    tab.box.fill("A draft")
    tab.page.goto(f"{tab.page.url}?q=Is+%3Cb%3E+bold%3F")
    for _ in range(2):
        expect(tab.box).to_have_value("A draft\n\nIs <b> bold?")
        tab.page.reload()
    assert not Message.objects.exists()


@pytest.mark.browser(java_script_enabled=False)
def test_the_settings_work_with_no_script(tab):
    open_settings(tab, "Prompts")
    tab.link("New prompt").click()
    tab.page.get_by_label("Name").fill("Sum up")
    tab.page.get_by_label("Prompt", exact=True).fill("In a line:")
    tab.page.get_by_label("Share with").select_option("Everyone")
    tab.button("Save").click()
    assert SavedPrompt.objects.get().is_for_everyone
    tab.link("Back to your chats").click()
    expect(tab.box).to_be_visible()
