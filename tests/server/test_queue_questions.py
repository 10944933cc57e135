"""The queue shows each question, within scope and on record, and reasons in words."""

import uuid

import pytest
from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext

from chatapp.chat import cases, turns
from chatapp.chat.ending import end_answer
from chatapp.chat.models import Case, Message
from chatapp.review.models import Read
from chatapp.review.wording import REASONS
from streaming.reasons import Reason
from tests.support.databases import on_both_databases
from tests.support.history import chat
from tests.support.staff import Visitor, reviewer_cookies

QUEUE = "/admin/review/"


@pytest.fixture
def rita(database):
    return Visitor(reviewer_cookies())


def cut_short(*texts, **options):
    return chat(*texts, reason=Reason.UPSTREAM_CLOSED, **options).messages.latest("id")


def questions(page):
    return [link.text for link in page.html.select("#cases .question")]


@on_both_databases
def test_a_continued_answer_shows_the_question_of_its_own_branch(rita):
    cut = cut_short("First", "Fine", "<b>Second</b>", "Cut")
    conversation, fork = cut.conversation, cut.parent.parent_id
    edit = turns.Question("Edited")
    end_answer(turns.ask(conversation, fork, edit, cut.model, uuid.uuid4()).id, None)
    rest = turns.answer(conversation, cut.id, cut.model, uuid.uuid4())
    end_answer(rest.id, Reason.LENGTH)
    assert questions(rita.open(QUEUE)) == ["<b>Second</b>"] * 2
    assert list(Read.objects.values_list("reader", "route", "conversation_id")) == [
        ("rita", "queue", conversation.id)
    ]


def test_a_long_question_is_cut_and_one_of_files_alone_says_so(rita):
    cut_short("长" * 5000, "Cut")
    Message.objects.filter(id=cut_short("Gone", "Cut").parent_id).update(parts=[])
    page = rita.open(QUEUE)
    assert questions(page) == ["长" * 200 + "…"]
    assert "Files, with no words." in page.html.text


@override_settings(REVIEW_SCOPE="reported")
def test_a_question_outside_the_scope_is_neither_shown_nor_logged(rita):
    cut_short("Private", "Cut", username="bob")
    cases.report(cut_short("Shared", "Cut").id, "Look")
    page = rita.open(QUEUE)
    assert (len(page.html.select("[name=case]")), questions(page)) == (2, ["Shared"])
    assert "Private" not in str(page.html)
    assert list(Read.objects.values_list("owner", flat=True)) == ["alice"]


@pytest.mark.parametrize("scope", ["all", "reported"])
def test_more_rows_take_no_more_queries(rita, scope):
    counts = []
    for rows in (1, 10):
        for number in range(rows):
            cases.report(cut_short("Hi", "Cut", username=f"u{number}").id, "Look")
        with override_settings(REVIEW_SCOPE=scope):
            with CaptureQueriesContext(connection) as queries:
                rita.open(QUEUE)
            counts.append(len(queries))
    assert counts[0] == counts[1]


def test_every_reason_has_a_sentence_of_its_own():
    assert len({str(REASONS[reason]) for reason in Reason}) == len(Reason)


def test_pages_say_sentences_while_filters_and_exports_keep_the_codes(rita):
    answer = cut_short("Hi", "Cut")
    for path in (
        f"{QUEUE}?reason=upstream_closed",
        f"{QUEUE}answers/{answer.id}/",
        f"{QUEUE}dashboard/",
        "/admin/spending/usagerecord/1/change/",
    ):
        text = rita.open(path).html.text
        assert "The connection to the provider broke." in text, path
        assert "upstream_closed" not in text, path
    for export in ("queue.csv", "dashboard/outcome.csv"):
        assert "upstream_closed" in rita.django.get(QUEUE + export).text

    Case.objects.update(reason="solar_flare")  # as a later release may store
    assert "solar_flare" in rita.open(QUEUE).html.select_one(".outcome").text


def test_folded_filters_say_what_is_chosen_and_open_on_a_mistake(rita):
    owner = cut_short("Hi", "Cut").conversation.owner
    for path, chosen in {
        f"{QUEUE}?reason=length&user={owner.id}&since=2020-01-05": [
            *("State Open", "Reason It reached its length limit."),
            *("User alice", "From 2020-01-05"),
        ],
        "/admin/spending/usagerecord/?status__exact=stopped": ["Status Stopped"],
        "/admin/spending/usagerecord/": [],
    }.items():
        fold = rita.open(path).html.select_one(".fold:not([open])")
        assert [chip.text for chip in fold.select("summary .chosen")] == chosen
    assert rita.open(f"{QUEUE}?since=soon").html.select(".fold[open]")
