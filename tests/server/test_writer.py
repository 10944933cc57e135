"""What happens to running answers when the database misbehaves."""

import pytest

from chatapp import limits
from chatapp.chat.models import Message
from chatapp.spending.models import UsageRecord
from streaming import codec, deltas
from streaming import limits as stream_limits
from tests.support.breakage import (
    refusing_chunks_with,
    refusing_to_end_with,
    writes_failing,
)
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases, on_postgres


@on_both_databases
@pytest.mark.settings(CHAT_HEARTBEAT_SECONDS=0.2)
def test_nothing_is_shown_until_it_is_saved(server, alice, model):
    page, call = alice.send("Hi"), model.next_call()
    with alice.stream(page.answer.id) as stream:
        call.say("saved ")
        stream.until("saved")
        with writes_failing():
            call.say("waiting").finish()
            server.printed("writes are failing")
            assert [next(stream.records) for _ in range(5)] == [b":"] * 5
            assert alice.open(page.path).answer.text == "saved"
            assert alice.http.get("/readyz").status_code == 503
        assert stream.end()["payload"]["status"] == "complete"
    assert alice.open(page.path).answer.text == "saved waiting"


@on_both_databases
def test_past_the_buffer_limit_the_upstream_closes_and_the_text_is_kept(alice, model):
    page, call = alice.send("Hi"), model.next_call()
    with writes_failing():
        call.say("x " * limits.UNSAVED_CHARS)
        while not call.hung_up(wait=0.1):
            call.say("y ")
    answer = alice.ended(page).answer
    assert (answer.status, answer.reason) == ("interrupted", "storage_error")
    assert answer.text.count("x") == limits.UNSAVED_CHARS


@on_both_databases
def test_one_answers_bad_data_does_not_fail_anothers(server, alice, model):
    bad, bad_call = alice.send("Hi"), model.next_call()
    good, good_call = alice.send("Hi"), model.next_call()
    bad_call.say("before ")
    alice.showing(bad, "before")
    with refusing_chunks_with("poison"):
        with writes_failing():  # so that both wait for the same transaction
            bad_call.say("poison")
            good_call.say("fine")
            server.printed("writes are failing")
        good_call.finish()
        bad, good = alice.ended(bad).answer, alice.ended(good).answer
    assert (bad.text, bad.reason) == ("before", "storage_error")
    assert (good.text, good.status) == ("fine", "complete")
    assert bad_call.hung_up()
    assert "poison" not in server.output


@on_postgres
@pytest.mark.settings(CHAT_LEASE_SECONDS=2)
def test_an_answer_that_cannot_be_ended_holds_up_no_other(server, alice, model):
    with refusing_to_end_with("poison"):
        bad = alice.send("Hi")
        model.next_call().say("poison").finish()
        server.printed("the database refused an answer")
        good = alice.send("Hi")
        model.next_call().say("fine").finish()
        assert alice.ended(good).answer.status == "complete"
    assert alice.ended(bad).answer.text == "poison"


@on_postgres
def test_a_commit_whose_acknowledgement_is_lost_doubles_nothing(
    serve, database_relay, model
):
    marked = []

    def the_commit_of_two(sent):
        if b'"two "' in sent and not marked:
            marked.append("inserted")
        elif b"COMMIT" in sent and marked == ["inserted"]:
            marked.append("lost")
            return True
        return False

    database_relay.loses_reply_to = the_commit_of_two
    server = serve(DATABASE_URL=database_relay.database_url)
    alice = Client(server.url, cookies_for("alice"))
    page, call = alice.send("Hi"), model.next_call()
    with alice.stream(page.answer.id) as stream:
        call.say("one ")
        stream.until("one")
        call.say("two ")
        server.printed("writes are failing")
        call.say("three").finish()
        assert str(list(stream)).count("two") == 1
    assert marked == ["inserted", "lost"]
    assert Message.objects.get(id=page.answer.id).text == "one two three"


@on_both_databases
def test_a_huge_delta_is_split_and_a_clean_finish_keeps_its_last_token(alice, model):
    page, text = alice.send("Hi"), "word " * 80_000
    model.next_call().say(text, "last").finish()
    assert alice.ended(page).answer.status == "complete"
    answer = Message.objects.get(id=page.answer.id)
    assert answer.text == text + "last"
    usage = UsageRecord.objects.get(answer_id=answer.id)
    assert (usage.input_tokens, usage.output_tokens) == (7, 3)
    assert (
        max(len(c.delta["text"]) for c in answer.chunks.all())
        == stream_limits.CHUNK_CHARS
    )


@on_both_databases
@pytest.mark.settings(CHAT_LEASE_SECONDS=2)
def test_deleting_a_chat_closes_its_silent_upstream(alice, model):
    page, call = alice.send("Hi"), model.next_call()
    with alice.stream(page.answer.id) as stream:
        Message.objects.get(id=page.answer.id).conversation.delete()
        assert call.hung_up()
        assert stream.end()["kind"] == "reset"


@pytest.mark.logs_tracebacks
@pytest.mark.parametrize(
    ("place", "step"),
    [(deltas, "split"), (codec, "encode")],
    ids=["sealing", "committing"],
)
def test_a_bug_in_the_writer_is_logged_with_its_frames_and_ends_one_answer(
    server, alice, model, monkeypatch, place, step
):
    working = getattr(place, step)

    def buggy(delta, *more):
        return 1 / 0 if "poison" in delta.text else working(delta, *more)

    monkeypatch.setattr(place, step, buggy)
    bad, bad_call = alice.send("Hi"), model.next_call()
    good, good_call = alice.send("Hi"), model.next_call()
    bad_call.say("before ")
    alice.showing(bad, "before")
    bad_call.say("poison")
    good_call.say("fine")
    bad = alice.ended(bad).answer
    good_call.finish()
    good = alice.ended(good).answer
    assert (bad.text, bad.reason) == ("before", "storage_error")
    assert (good.text, good.status) == ("fine", "complete")
    [crash] = [log for log in server.logs if log["level"] == "ERROR"]
    assert (crash["answer_id"], "in buggy" in crash["exc_info"]) == (bad.id, True)
