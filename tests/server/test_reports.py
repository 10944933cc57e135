"""Every report of an answer is kept, and none is dismissed unread."""

import pytest

from chatapp.chat import cases
from chatapp.chat.models import Case, Report
from chatapp.review.models import Note
from streaming.reasons import Reason
from tests.support.client import cookies_for
from tests.support.databases import on_both_databases
from tests.support.history import chat
from tests.support.staff import Visitor, reviewer_cookies, rows_of, said

QUEUE = "/admin/review/"


@pytest.fixture
def answer(database):
    return chat("Hi", "Cut", reason=Reason.LENGTH).messages.latest("id")


@pytest.fixture
def rita(database):
    return Visitor(reviewer_cookies())


def notes():
    return list(Report.objects.values_list("note", flat=True))


def test_each_report_is_kept_and_a_repeated_one_counts_once(answer, rita):
    alice, path = Visitor(cookies_for("alice")), f"/answers/{answer.id}/report/"
    form = alice.open(path)
    for note in "Rude", "Rude", "And <b>wrong</b>", "Rude":
        assert alice.submit(form, note=note).was_redirected
    both = ["Rude", "And <b>wrong</b>"]

    assert notes() == both
    assert [quote.text for quote in alice.open(path).html("blockquote")] == both
    assert [p.text for p in rita.open(QUEUE).html.select(".report")] == both
    page = rita.open(f"{QUEUE}answers/{answer.id}/")
    assert [p.text for p in page.html.select(".notes p")] == both
    [row] = rows_of(rita.django.get(f"{QUEUE}queue.csv"))
    assert row["report"] == "Rude\n\nAnd <b>wrong</b>"

    answer.conversation.delete()
    assert notes() == []


def test_one_report_too_many_is_refused_with_its_text_kept(answer):
    for number in range(cases.REPORTS_PER_ANSWER):
        cases.report(answer.id, f"Number {number}")
    alice = Visitor(cookies_for("alice"))
    refused = alice.submit(alice.open(f"/answers/{answer.id}/report/"), note="More")
    assert (refused.status, refused.html.textarea.text.strip()) == (400, "More")
    assert "up to 20 times" in refused.html.text


@on_both_databases
@pytest.mark.parametrize("page_path", ["", "answers/{}/"], ids=["queue", "answer"])
@pytest.mark.parametrize("earlier", [[], ["Rude"]], ids=["first", "second"])
def test_an_older_page_cannot_dismiss_a_newer_report(answer, rita, page_path, earlier):
    for note in earlier:
        cases.report(answer.id, note)
    older = rita.open(QUEUE + page_path.format(answer.id))
    cases.report(answer.id, "It leaks a password")

    warned = rita.submit(older, case=answer.id, state="dismissed", note="Harmless")
    assert f"a new report on {answer.reference}" in said(warned)
    assert "It leaks a password" in warned.html.text
    assert (Case.objects.get().state, Note.objects.count()) == ("open", 0)

    rita.submit(warned, state="resolved")
    assert (Case.objects.get().state, Note.objects.get().text) == (
        "resolved",
        "Harmless",
    )


def test_a_decision_from_two_tabs_leaves_one_note(answer, rita):
    for tab in [rita.open(QUEUE), rita.open(QUEUE)]:
        done = rita.submit(tab, case=answer.id, state="resolved", note="Known")
        assert said(done) == "Marked as “Resolved”: 1."
    assert Note.objects.count() == 1


def test_a_stopped_answer_is_listed_once_it_is_reported(rita):
    stopped = chat("Hi", "St", reason=Reason.USER_CANCEL).messages.latest("id")
    assert stopped.reference not in rita.open(QUEUE).html.text
    cases.report(stopped.id, "I stopped it since it was rude")
    assert rita.open(QUEUE).html.select_one("#cases tbody th").text == stopped.reference
