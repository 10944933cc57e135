"""The model gets all of a file, or the answer says what it did not get."""

import re

import pytest

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.finding import find
from chatapp.attachments.models import Passage
from chatapp.chat import files
from tests.support.databases import on_both_databases
from tests.support.files import SCAN, attach, document, manual, pdf, picture, uploaded

small = pytest.mark.settings(CHAT_CONTEXT_TOKENS=20_000, CHAT_TEXT_ONLY_MODELS="beta")


def pages_in(call):
    return {int(number) for number in re.findall(r"code(\d+)\.", str(call.body))}


def tools_in(call):
    return [tool["function"]["name"] for tool in call.body.get("tools", [])]


def shortfall(page):
    note = page.answer.article.select_one("[data-part=files-left-out]")
    return note.text if note else ""


def links(page):
    return {
        a.text: a["href"] for a in page.answer.article.select("[data-part=files] a")
    }


def answered(alice, page, call, text="Done."):
    call.say(text).finish()
    return alice.when(page, lambda a: (a.status, a.text) == ("complete", text.strip()))


@small
def test_a_file_that_fits_is_there_for_every_question(alice, model):
    page = alice.send("One", attachment=attach(alice, "a.pdf", manual(18)))
    for question in ("Two", "Three", "Four"):
        call = model.next_call()
        assert (pages_in(call), tools_in(call)) == (set(range(1, 19)), [])
        page = answered(alice, page, call, "word " * 1000)
        assert (shortfall(page), list(links(page))) == ("", ["a.pdf", "pages 1–18"])
        last, page = page, alice.send(question, page)
    assert "oldest messages were left out" in last.answer.article.text


@on_both_databases
@small
def test_a_long_file_is_searched_and_read_by_page(alice, model):
    page = alice.send("Hm?", attachment=attach(alice, "Big & long.pdf", manual(60)))
    call = model.next_call()
    assert (pages_in(call), tools_in(call)) == ({1}, ["search_files", "read_file"])
    call.use("search_files", {"query": "code41"})
    call.use("read_file", {"file": "big &amp; long", "first_page": 50}, 1)
    call.use("read_file", {"file": "other.pdf"}, 2)
    call.use("read_file", {"file": "Big & long.pdf", "first_page": 61}, 3).finish()

    call = model.next_call()
    found, read, no_file, no_page = call.results
    assert "[page 41]\nIts key is code41." in found
    assert read.endswith("Go on from page 55.)")
    assert ("no file named" in no_file, "from 1 to 60" in no_page) == (True, True)
    page = answered(alice, page, call)
    assert shortfall(page) == (
        "The model did not get pages 2–40, 42–49, 55–60 of Big & long.pdf. "
        "The model got only some of pages 1, 41 of Big & long.pdf. "
        "It could search and read the text that did not fit."
    )
    opened = alice.open(links(page)["page 41"]).html
    assert opened.select_one("mark").text.startswith("Its key is code41.")
    assert "did not get pages 2–40" in alice.http.get(f"{page.path}export/").text


@small
def test_a_model_that_takes_no_tools_gets_the_best_passages(alice, model):
    page = alice.send("Where is code55?", attachment=attach(alice, "a.pdf", manual(60)))
    model.next_call().refuse(400, "alpha does not support tools")
    call = model.next_call()
    assert (tools_in(call), {1, 10, 55} <= pages_in(call)) == ([], True)
    page = answered(alice, page, call)
    assert "did not get pages" in shortfall(page)
    alice.send("And what follows it?", page)
    call = model.next_call()
    assert (tools_in(call), 55 in pages_in(call)) == ([], True)


def test_a_file_that_the_model_refuses_gives_way_and_says_so(alice, model):
    page = alice.send("Hm?", attachment=attach(alice, "a.pdf", manual(20)))
    model.next_call().refuse(400, "prompt is too long")
    model.next_call().use("read_file", {"file": "a.pdf", "first_page": 20}).finish()
    page = answered(alice, page, model.next_call())
    assert "did not get pages 2–19 of a.pdf" in shortfall(page)


@small
def test_a_scanned_page_is_shown_or_named(alice, model):
    file = alice.upload("a.pdf", pdf("One", SCAN, "Three")).json()
    assert (file["file"]["size"], file["doubt"][-2:]) == ("3 pages", "2.")
    page = alice.send("Hm?", attachment=file["file"]["id"])
    call = model.next_call()
    assert [block["type"] for block in call.turns[0][1]] == ["image_url", "text"]
    page = answered(alice, page, call)
    assert shortfall(page) == ""
    page = alice.retry(page, model="openai:beta")
    call = model.next_call()
    assert "[page 2]\n(This page is a picture, which cannot be" in call.turns[0][1]
    page = answered(alice, page, call, "Blind.")
    assert shortfall(page) == "The model could not see scanned page 2 of a.pdf."


@small
def test_tiles_go_in_order_and_an_image_that_is_left_behind_is_named(alice, model):
    tall = attach(alice, "tall.png", picture(size=(700, 4000)))
    page = alice.send("Hm?", attachment=tall)
    call = model.next_call()
    *tiles, words = call.turns[0][1]
    assert (len(tiles), "cut into 3 tiles" in words["text"]) == (3, True)
    page = alice.send("word " * 6000, answered(alice, page, call))
    page = answered(alice, page, model.next_call(), "Again.")
    assert shortfall(page) == "The model got nothing of tall.png."


def test_a_file_is_shown_a_stretch_at_a_time_and_goes_whole(alice, model, tmp_path):
    file = attach(alice, "<b>.pdf", manual(100))
    seen, path = [], f"/attachments/{file}/text/"
    while path:
        html = alice.open(path).html
        seen += [heading.text for heading in html.select("h2")]
        later = html.find("a", string="Later pages")
        path = later and later["href"]
    assert seen == [f"Page {number}" for number in range(1, 101)]
    assert (html.h1.text, bool(html.find("a", string="Earlier pages"))) == (
        "<b>.pdf",
        True,
    )

    page = alice.send("Hm?", attachment=[file, attach(alice, "b.pdf", pdf(SCAN))])
    alice.http.post(f"{page.path}delete/")
    assert (Passage.objects.count(), [*tmp_path.glob("*/data/uploads/*/*")]) == (0, [])
    assert alice.open(f"/attachments/{file}/text/").status == 403


def test_what_reading_left_out_is_told_to_the_model_and_on_the_answer(alice, model):
    page = alice.send(
        "Hm?", attachment=attach(alice, "a.xlsx", document("budget.xlsx"))
    )
    call = model.next_call()
    assert 'not_included="hidden-sheets Salaries;' in call.turns[0][1]
    listed = (
        answered(alice, page, call).answer.article.select_one("[data-part=files]").text
    )
    assert ("Hidden sheets left out" in listed, "all of it" in listed) == (True, False)


@small
def test_pages_that_were_read_in_an_earlier_round_count(alice, model):
    page = alice.send("Hm?", attachment=attach(alice, "a.pdf", manual(60)))
    for first in range(2, 32, 5):
        pages = {"first_page": first, "last_page": first + 4}
        model.next_call().use("read_file", {"file": "a.pdf", **pages}).finish()
    call = model.next_call()
    assert 5 not in pages_in(call)
    assert "did not get pages 32–60 of" in shortfall(answered(alice, page, call))


@small
def test_a_scan_that_did_not_fit_is_named_and_comes_when_it_is_asked_for(alice, model):
    page = alice.send(
        "See page 14", attachment=attach(alice, "a.pdf", pdf(*[SCAN] * 15))
    )
    page = answered(alice, page, model.next_call())
    assert shortfall(page) == "The model could not see scanned pages 5–13, 15 of a.pdf."


def test_a_file_that_a_filter_has_refused_goes_with_its_question(alice, model):
    page = alice.send("Hm?", attachment=attach(alice, "a.txt", b"Forbidden"))
    model.next_call().refuse(400, '{"code": "content_filter"}')
    alice.send("Hello", alice.ended(page))
    assert model.next_call().turns == [("user", "Hello")]


FACTS = [
    "Mooring fees are invoiced at the end of each quarter.",
    "The lighthouse keeper terminated his contract in 1987.",
    "码头的租赁合同每三年续签一次。",
    "港口附近有一只猫。",
]


@on_both_databases
@pytest.mark.usefixtures("database")
def test_a_question_finds_its_passage_among_these_files_only(monkeypatch):
    monkeypatch.setattr(limits, "COMMON_TERM_PASSAGES", 100)

    def stored(text):
        return files.store_upload(owner, "a.txt", uploaded(text.encode()))

    owner = User.objects.create(username="alice")
    filler = "The end of each day is at the harbour. 港口的每一天。" * 18
    own = stored("\n\n".join(f"{filler} {fact}" for fact in [*[""] * 200, *FACTS]))
    stored(" ".join(FACTS))
    for question, fact in [
        ("When is the invoice for a mooring fee sent?", FACTS[0]),
        ("termination of the KEEPERS", FACTS[1]),
        ("租赁合同多久续签？", FACTS[2]),
        ("猫", FACTS[3]),
        ("end of each day", "harbour"),
    ]:
        best = find([own], question, 5)[0]
        assert (best.attachment_id, fact in best.text) == (own.id, True), question
    assert find([own], "\"'* OR (zebra) & !", 5) == []
