"""Chips, what an answer was given, and a project from its making to its deletion."""

import pytest
from playwright.sync_api import expect

from chatapp.catalog.models import ModelProfile, Provider
from chatapp.chat.models import Conversation
from tests.support.files import document, manual
from tests.support.history import chat


def choose(tab, button, **files):
    with tab.page.expect_file_chooser() as chooser:
        tab.button(button).click()
    chooser.value.set_files(
        [{"name": n, "mimeType": "x/y", "buffer": data} for n, data in files.items()]
    )


@pytest.fixture
def dialog(tab):
    return tab.page.get_by_role("dialog")


def test_a_chip_tells_of_its_file_and_an_answer_of_what_it_got(server, open_tab, model):
    provider = Provider.objects.get()
    ModelProfile.objects.create(provider=provider, name="beta", context_tokens=20_000)
    tab = open_tab(server.url)
    dialog, chips = tab.page.get_by_role("dialog"), tab.page.locator("#files li")
    choose(
        tab, "Attach files", **{"a.pdf": manual(60), "b.xlsx": document("budget.xlsx")}
    )
    expect(chips.last).to_contain_text("Hidden sheets left out: Salaries.")
    tab.page.reload()
    expect(chips.first.locator("small")).to_have_text("60 pages34% of the context")
    tab.model.select_option("openai:beta")
    expect(chips.first).to_contain_text("of the context, so the model gets parts of it")
    chips.last.get_by_role("link").click()
    expect(dialog).to_contain_text("| Refund |  | 40 |")
    dialog.get_by_role("link", name="Close").click()

    tab.send("What is on the page with code41?")
    model.next_call().say("Berths.").finish()
    expect(tab.answer).to_contain_text(
        "The model did not get pages 2–40, 42–60 of a.pdf."
    )
    streamed = tab.snapshot()
    tab.page.reload()
    assert tab.snapshot() == streamed
    tab.link("page 41").click()
    expect(dialog.locator("mark").first).to_contain_text("Its key is code41.")
    expect(dialog.locator("mark").first).to_be_in_viewport()


def test_a_project_from_its_making_to_its_deletion(tab, dialog, open_tab, model):
    for title in ("Tides", "Berths", "Lunch"):
        chat(title, "Hello")
    tab.link("New project").click()
    dialog.get_by_label("Name").fill("Harbour")
    dialog.get_by_label("Usual model").select_option("openai:beta")
    dialog.get_by_text("Tools that its chats start with").click()
    dialog.get_by_label("calculator").check()
    tab.button("Save").dblclick()
    tab.page.wait_for_url("**/projects/*/")
    other = open_tab(tab.page.url)

    choose(tab, "Add files", **{"a.docx": document("report.docx"), "b.pdf": b"Broken"})
    expect(tab.page.locator("#project-uploads li")).to_contain_text(["PDF is damaged"])
    tab.link("Add chats").click()
    tab.button("Select all").click()
    dialog.get_by_label("Lunch").uncheck()
    tab.button("Move").click()
    for each in tab, other:
        expect(each.page.locator("#project .hit strong")).to_have_text(
            ["Berths", "Tides"]
        )
        expect(each.page.locator("#project-files .name")).to_have_text(["a.docx"])

    tab.send("What is the fee?")
    call = model.next_call()
    call.say("£3.50").finish()
    assert (call.body["model"], len(call.body["tools"])) == ("beta", 1)
    assert "The mooring fee is £3.50" in call.turns[0][1]
    expect(tab.answer.locator("[data-part=files]")).to_contain_text("a.docx")
    tab.link("Chat options").click()
    dialog.get_by_label("Project").select_option("")
    tab.button("Save").click()
    expect(tab.page.locator(".crumb")).to_have_count(0)

    other.link("Remove a.docx").click()
    other.button("Delete").click()
    expect(other.page.locator("#project-files .name")).to_have_count(0)
    other.link("Edit project").click()
    other.link("Delete").click()
    other.page.get_by_label("Delete my 2 chats in it too").check()
    other.button("Delete").click()
    expect(other.page.locator("#welcome")).to_be_visible()
    titles = Conversation.objects.values_list("title", flat=True)
    assert sorted(titles) == ["Lunch", "What is the fee?"]


def test_a_projects_tool_stays_unticked_and_its_new_model_is_taken_up(tab, dialog):
    owner = chat("Hi", "Hello").owner
    project = owner.projects.create(name="Harbour", tools=["calculator"])
    tab.page.goto(tab.page.url.rstrip("/") + project.get_absolute_url())
    tab.page.get_by_label("calculator").uncheck()
    tab.page.reload()
    expect(tab.page.get_by_label("calculator")).not_to_be_checked()

    tab.link("Edit project").click()
    dialog.get_by_label("Usual model").select_option("openai:beta")
    tab.button("Save").click()
    expect(tab.model).to_have_value("openai:beta")


def test_a_question_waits_for_the_projects_uploads(server, open_tab, model):
    project = chat("Hi", "Hello").owner.projects.create(name="Harbour")
    tab, held = open_tab(server.url + project.get_absolute_url()), []
    tab.page.route("**/attachments/", lambda route: held.append(route))
    choose(tab, "Add files", **{"a.txt": b"Fees: 40"})
    tab.box.fill("How much?")
    tab.box.press("Enter")
    expect(tab.page.locator("#send[aria-busy]")).to_be_visible()
    tab.until(lambda: held)[0].continue_()
    expect(tab.answer).to_be_attached()
    assert "Fees: 40" in model.next_call().turns[0][1]
