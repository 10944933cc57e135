"""Importing from Settings, in the dialog and as a page by itself."""

import random

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat.models import Conversation
from chatapp.importing.models import Import
from tests.browser.test_everyone import AUDIT, OVERFLOW, axe  # noqa: F401
from tests.support.exports import as_bytes, chatgpt, counts, zipped

BAD = {"name": "Broken" * 13, "chat_messages": 7}


@pytest.fixture
def held(server, open_tab):
    """While this lock is held, an import waits at its start."""
    (folder := server.data_dir / "imports").mkdir(exist_ok=True)
    return FileLock(folder / f"{User.objects.get().id}.lock")


@pytest.fixture
def audit(axe):  # noqa: F811
    def check(page):
        page.evaluate(f"window.axe || void function () {{ {axe} }}()")
        assert (page.evaluate(AUDIT), page.evaluate(OVERFLOW)) == ([], False)

    return check


def choose(page, export, name="export.zip"):
    file = {"name": name, "mimeType": "x/y", "buffer": as_bytes(export)}
    page.get_by_label("An export of").set_input_files(file)


def test_an_import_is_watched_and_undone_once_however_often_it_is_asked(
    server, tab, open_tab, held, audit
):
    page, other = tab.page, open_tab(f"{server.url}/settings/data/")
    page.bring_to_front()
    page.get_by_text("alice").click()
    tab.link("Settings").click()
    tab.link("Data").click()
    choose(page, b"%PDF")
    tab.button("Import").click()
    expect(page.locator("#import [role=alert]")).to_contain_text("not an export")

    choose(page, [chatgpt("Why?", "The moon."), BAD])
    with held:
        tab.button("Import").dblclick()
        expect(page.locator("#imports progress")).to_be_visible()
        audit(page)
        choose(other.page, [chatgpt("Why?", "The moon.")])
        other.button("Import").click()
        expect(other.page.get_by_role("alert")).to_contain_text("Wait until")
        other.page.reload()
        expect(other.page.locator("#imports progress")).to_be_visible()
    for each in tab, other:
        expect(each.page.locator("#imports li")).to_contain_text(counts(1, failed=1))
    expect(page.locator("#chats")).to_contain_text("Tides")
    audit(page)

    for each in tab, other:
        each.link("Undo").click()
        expect(each.button("Undo the import")).to_be_visible()
    audit(page)
    tab.button("Undo the import").dblclick()
    other.button("Undo the import").click()
    for each in tab, other:
        expect(each.button("Import")).to_be_visible()
        expect(each.page.locator("#imports li")).to_have_count(0)
    expect(page.locator("#chats")).not_to_contain_text("Tides")
    assert not Conversation.objects.exists()


@pytest.mark.browser(viewport={"width": 390, "height": 800}, color_scheme="dark")
def test_a_file_too_large_for_one_request_goes_in_pieces_and_outlasts_a_lost_one(
    server, open_tab, audit
):
    tab = open_tab(f"{server.url}/settings/data/")
    filler = random.Random(0).randbytes(limits.REQUEST_BYTES)
    members = {"a.wav": filler, "conversations.json": [chatgpt("Q", "A"), BAD]}
    choose(tab.page, zipped(members), "long-name" * 12 + ".zip")
    tab.page.route("**/imports/*/", lambda route: route.abort(), times=1)
    tab.button("Import").click()
    expect(tab.page.locator("#imports li")).to_contain_text(counts(1, failed=1))
    tab.page.reload()
    audit(tab.page)
    assert Import.objects.count() == 1


def test_an_upload_outlasts_its_dialog_and_is_found_there_again(tab):
    page, pieces = tab.page, []
    page.get_by_text("alice").click()
    tab.link("Settings").click()
    tab.link("Data").click()
    filler = random.Random(0).randbytes(limits.IMPORT_PIECE_BYTES)
    choose(page, zipped({"a.wav": filler, "conversations.json": [chatgpt("Q", "A")]}))
    page.route("**/imports/*/", lambda route: pieces.append(route))
    tab.button("Import").click()
    tab.until(lambda: pieces)[0].continue_()
    tab.until(lambda: len(pieces) == 2)

    page.keyboard.press("Escape")
    tab.link("Settings").click()
    tab.link("Data").click()
    expect(page.locator("#imports li")).to_contain_text("Uploading")
    pieces[1].continue_()
    expect(page.locator("#imports li")).to_contain_text(counts(1))


@pytest.mark.browser(java_script_enabled=False)
def test_with_no_script_the_page_reloads_until_it_can_say_what_is_wrong(
    server, open_tab
):
    tab = open_tab(f"{server.url}/settings/data/")
    choose(tab.page, {"data_files": []})
    tab.button("Import").click()
    expect(tab.page.locator("#imports .error")).to_contain_text("download links")
    expect(tab.link("Undo")).to_have_count(0)
