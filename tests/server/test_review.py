"""The queue, transcripts, running answers, the dashboard and the access log."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.chat.models import Case, Conversation, Message
from chatapp.review import totals
from chatapp.review.models import DaySummary, Note, Read
from chatapp.spending.models import UsageRecord
from streaming.reasons import Reason
from tests.support.databases import on_both_databases
from tests.support.history import chat
from tests.support.staff import act, post, rows_of, said
from tests.support.waiting import until

QUEUE = "/admin/review/"
FORMULA = '=HYPERLINK("http://example.com"), <b>\nsecond line 中文'


def last_answer(conversation):
    return conversation.messages.latest("id")


def listed(reviewer, query=""):
    boxes = reviewer.open(f"{QUEUE}?{query}").html.select("#cases [name=case]")
    return [int(box["value"]) for box in boxes]


def facts(page):
    pairs = page.html.select(".panel .facts > div")
    return {pair.dt.text: " ".join(pair.dd.text.split()) for pair in pairs}


def reads():
    return list(Read.objects.order_by("id").values_list("reader", "route", "owner"))


@on_both_databases
def test_the_queue_is_filtered_marked_and_exported(alice, reviewer):
    chat("Fine", "Fine")
    cut = last_answer(chat("Hi", "Cut", reason=Reason.LENGTH)).id
    stopped = last_answer(
        chat("Hi", "St", username="bob", reason=Reason.USER_CANCEL)
    ).id
    reported = last_answer(chat("Hi", "Wrong")).id
    assert post(alice, f"/answers/{reported}/report/", note=" ").status == 400
    post(alice, f"/answers/{reported}/report/", note=FORMULA)
    Case.objects.filter(pk=cut).update(
        opened_at="2020-01-05T12:00Z", model="openai:beta"
    )

    assert reviewer.open(f"{QUEUE}?model=%00").status == 400
    refused = post(reviewer, QUEUE, case=cut, state="resolved", note="x" * 5001)
    assert [box["value"] for box in refused.html.select("[checked]")] == [str(cut)]

    bob = User.objects.get(username="bob").id
    for query, expected in {
        "": [reported, cut],
        "kind=any": [reported, stopped, cut],
        "reason=user_cancel": [stopped],
        "kind=reported": [reported],
        "kind=incomplete": [stopped, cut],
        "status=stopped": [stopped],
        "reason=length": [cut],
        "model=openai:beta": [cut],
        f"user={bob}&kind=any": [stopped],
        "since=2020-01-05&until=2020-01-05": [cut],
        "since=2020-01-06&kind=any": [reported, stopped],
        "state=resolved": [],
        "until=9999-12-31": [],
    }.items():
        assert listed(reviewer, query) == expected, query

    assert "Select some" in said(post(reviewer, QUEUE, state="resolved"))
    post(reviewer, QUEUE, case=[cut, reported], state="dismissed", note="Known")
    assert listed(reviewer, "kind=any") == [stopped]
    assert listed(reviewer, "state=dismissed") == [reported, cut]
    assert list(Note.objects.values_list("author", "text")) == [("rita", "Known")] * 2

    post(alice, f"/answers/{reported}/report/", note=FORMULA)
    [row] = rows_of(reviewer.http.get(f"{QUEUE}queue.csv?kind=reported"))
    assert (row["state"], row["user"], row["report"]) == (
        "open",
        "alice",
        f"'{FORMULA}\n\n{FORMULA}",
    )
    assert reads()[-1] == ("rita", "export", "alice")


def test_a_reference_leads_to_the_facts_and_every_branch(
    server, alice, reviewer, model
):
    page = alice.send("My question")
    model.next_call().say("**First** try").finish()
    page = alice.retry(alice.ended(page))
    model.next_call().refuse(405, '{"error": "<b>No</b>"}', {"Request-Id": "req_7"})
    page = alice.ended(page)
    reference = page.answer.article.select_one(".note small").text
    assert "<b>No" not in page.html.text
    until(lambda: reference in [line.get("reference") for line in server.logs])

    for typed in (reference, f" {reference.lower()}.", str(page.answer.id), "req_7"):
        found = reviewer.open(f"{QUEUE}?find={typed}")
        assert found.path == f"{QUEUE}answers/{page.answer.id}/"
    assert facts(found).items() >= {
        ("Status", "Interrupted The provider reported an error."),
        ("Request id", "req_7"),
        ("The provider's error", 'HTTP 405: {"error": "<b>No</b>"}'),
        ("Input tokens", "0"),
        ("Cursor", "1"),
    }
    assert "No answer has" in said(reviewer.open(f"{QUEUE}?find=HF-999"))

    other = reviewer.open(found.html.select_one(".turn a[href*='?at=']")["href"])
    assert other.html.select_one(".seen strong").text == "First"
    assert other.html.select(".source pre")[-1].text.strip() == "**First** try"
    first = facts(reviewer.open(f"{QUEUE}answers/{other.answer.id}/"))
    assert (first["Output tokens"], first["Request id"]) == ("3", "req_42")
    assert "—" not in (first["First token"], first["Duration"])

    hits = reviewer.open(f"{QUEUE}chats/?q=question").html.select("td.words")
    assert [hit.a.text for hit in hits] == ["My question"]
    reviewer.open(f"{QUEUE}chats/?q=nowhere")
    assert reads()[-2:] == [("rita", "search", "alice"), ("rita", "search", "")]

    post(alice, f"{page.path}delete/")
    gone = reviewer.open(f"{QUEUE}?find={reference}")
    assert "Its chat has been deleted." in gone.html.text
    assert facts(gone)["Request id"] == "req_7"


def test_a_reviewer_watches_and_stops_until_the_permission_goes(alice, reviewer, model):
    page, call = alice.send("Hi"), model.next_call().say("One")
    answer = f"{QUEUE}answers/{page.answer.id}/"
    assert reviewer.open(f"{QUEUE}running/").html.select_one(f"a[href='{answer}']")
    with reviewer.http.stream("GET", f"{answer}stream/?cursor=0") as response:
        lines = response.iter_lines()
        assert any("One" in line for line in lines)
        rita = User.objects.get(username="rita")
        groups = list(rita.groups.all())
        rita.groups.clear()
        assert not any('"end"' in line for line in lines)
    assert reads() == [("rita", "stream", "alice")]

    rita.groups.set(groups)
    assert "No answer is running" in post(reviewer, f"{answer}stop/").html.text
    assert call.hung_up()
    ended = alice.ended(page).answer
    assert (ended.status, ended.reason, ended.text) == (
        "stopped",
        "admin_cancel",
        "One",
    )


@pytest.mark.logs_tracebacks  # Django logs the filter that it refuses
@pytest.mark.settings(CHAT_REVIEW_SCOPE="reported")
def test_only_reported_chats_can_be_read_even_by_an_admin(alice, admin):
    private = chat("Private", "Private", reason=Reason.LENGTH)
    answer, file = last_answer(private), "0" * 8 + "-0000" * 3 + "-" + "0" * 12
    Message.objects.update(detail="Private")
    assert (
        "only the chats in which you have reported"
        in alice.open("/settings/data/").html.text
    )

    inside = f"chats/{private.id}/"
    for path in (inside, f"{inside}export/", f"{inside}{file}/"):
        assert admin.open(QUEUE + path).status == 403
    assert admin.open(f"{QUEUE}answers/{answer.id}/stream/?cursor=0").status == 403
    for path in (
        "",
        "queue.csv",
        "chats/",
        "chats/?q=private",
        f"answers/{answer.id}/",
    ):
        response = admin.http.get(QUEUE + path)
        assert (response.status_code, "Private" in response.text) == (200, False)
    guess = admin.http.get("/admin/accounts/user/?instructions__startswith=P")
    assert guess.status_code == 400
    assert reads() == []

    post(alice, f"/answers/{answer.id}/report/", note="Look")
    assert admin.open(QUEUE + inside).answer.text == "Private"
    assert reads() == [("root", "transcript", "alice")]


@on_both_databases
def test_nothing_changes_the_access_log(admin, reviewer):
    conversation = chat("Hi", "Hello")
    reviewer.open(f"{QUEUE}chats/{conversation.id}/")
    log, read = "/admin/review/read/", Read.objects.get()
    assert post(admin, f"{log}{read.id}/change/", reader="nobody").status == 403
    act(admin, log, "delete_selected", read, post="yes")
    both = User.objects.filter(username__in=["alice", "rita"])
    act(admin, "/admin/accounts/user/", "delete_selected", *both, post="yes")
    assert [user.username for user in User.objects.all()] == ["root"]
    for change in (Read.objects.all().delete, lambda: Read.objects.update(reader="")):
        with pytest.raises(IntegrityError), transaction.atomic():
            change()
    assert reads() == [("rita", "transcript", "alice")]
    assert admin.open(f"{log}?q={conversation.id}").html.select("#result_list td")


@on_both_databases
def test_the_dashboard_adds_up_the_same_from_records_and_from_summaries(
    alice, reviewer
):
    eve = User.objects.create(username="=eve")
    now = timezone.now()
    for days_ago, user, wait, reason in [
        (3, eve, 100, ""),
        (3, eve, 250, "length"),
        (40, eve, 1, ""),
        (2, None, None, ""),
    ]:
        at = now - timedelta(days=days_ago)
        UsageRecord.objects.create(
            user=user,
            answer_id=1000 + UsageRecord.objects.count(),
            model="openai:beta",
            status="interrupted" if reason else "complete",
            reason=reason,
            started_at=at,
            ended_at=at,
            first_token_ms=wait,
            input_tokens=100,
            output_tokens=10,
            cost=Decimal("0.1"),
        )
    rated = last_answer(chat("Hi", "word" * 5))
    for rating in ("good", "none", "bad"):
        post(alice, f"/answers/{rated.id}/rate/{rating}/")

    def table(name, column):
        rows = rows_of(reviewer.http.get(f"{QUEUE}dashboard/{name}.csv"))
        return {row[name]: row[column] for row in rows if row[column] != "0"}

    for _ in ("first from the records", "then from the summaries"):
        assert table("user", "cost") == {"'=eve": "0.2", "(deleted accounts)": "0.1"}
        assert DaySummary.objects.count() >= 28
    assert table("model", "output_tokens") == {"openai:beta": "30", "openai:alpha": "5"}
    assert table("outcome", "answers") == {"complete": "3", "interrupted length": "1"}
    assert table("wait", "answers") == {"0–0.25 s": "1", "0.25–0.5 s": "1"}
    assert table("day", "interrupted") == {str((now - timedelta(days=3)).date()): "1"}
    assert table("ratings", "bad") == {"openai:alpha": "1"}

    page = reviewer.open(f"{QUEUE}dashboard/").html
    assert [bar["width"] for bar in page.select("#outcome rect")] == [
        "100.00%",
        "33.33%",
    ]
    assert (
        "a year or less"
        in reviewer.open(f"{QUEUE}dashboard/?since=2001-01-01").html.text
    )
    record = UsageRecord.objects.filter(user=eve).first()
    exported = {"action": "export", "_selected_action": record.id}
    [row] = rows_of(reviewer.http.post("/admin/spending/usagerecord/", data=exported))
    assert (row["user"], row["input_tokens"]) == ("'=eve", "100")


def test_a_day_with_a_running_answer_is_not_kept(database):
    started = timezone.now() - timedelta(days=2)
    UsageRecord.objects.create(answer_id=1, started_at=started)
    totals.over([started.date()])
    assert not DaySummary.objects.exists()


@on_both_databases
def test_retention_deletes_old_chats_and_their_files(server, serve, alice, model):
    for text in ("Old", "New"):
        file = alice.upload("a.txt", b"Words").json()["file"]["id"]
        page = alice.send(text, attachment=file)
        model.next_call().say("Hello").finish()
        alice.ended(page)
    long_ago = timezone.now() - timedelta(days=31)
    Conversation.objects.filter(title="Old").update(active_at=long_ago, pinned=True)
    Conversation.objects.update(created_at=long_ago)
    Attachment.objects.update(created_at=long_ago)
    server.kill()

    server = serve(CHAT_RETENTION_DAYS=30, CHAT_DATA_DIR=server.data_dir)
    server.printed("old chats were deleted")
    assert [chat.title for chat in Conversation.objects.all()] == ["New"]
    kept = [path.name for path in server.data_dir.glob("uploads/*/*")]
    assert kept == [file.replace("-", "")]
    assert UsageRecord.objects.count() == 2
    assert (
        "without a message: 30" in alice.http.get(f"{server.url}/settings/data/").text
    )
