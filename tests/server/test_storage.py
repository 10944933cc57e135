"""Chunks, cursors, endings and leases, on both databases."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models.functions import Now

from chatapp.accounts.models import User
from chatapp.chat import leases, log, turns
from chatapp.chat.ending import end_answer
from chatapp.chat.models import Chunk, Conversation, Message
from streaming.deltas import Reasoning, Text
from streaming.reasons import Reason
from streaming.stretch import Stretch
from tests.support.databases import on_both_databases

pytestmark = [on_both_databases, pytest.mark.usefixtures("database")]


def new_answer():
    owner = User.objects.get_or_create(username="alice")[0]
    return turns.begin(
        Conversation(owner=owner), turns.Question("Hi"), "m", uuid.uuid4()
    ).id


def say(answer_id, after, *texts):
    return Stretch(answer_id, after, [Text(text) for text in texts])


def row(answer_id):
    return Message.objects.get(id=answer_id)


def lapse(answer_id):
    long_ago = Now() - timedelta(seconds=1)
    Message.objects.filter(id=answer_id).update(lease_expires_at=long_ago)


def test_one_commit_holds_every_answers_chunks_and_cursor():
    a, b = new_answer(), new_answer()
    assert log.append([say(a, 0, "你", "😀'\\"), say(b, 0, "%s")]) == {a, b}
    assert (row(a).cursor, row(b).cursor) == (2, 1)
    assert log.read(a, 0, 2).chunks == [Text("你"), Text("😀'\\")]
    assert log.read(b, 0, 1).chunks == [Text("%s")]


def test_a_batch_may_be_larger_than_one_statement():
    answer = new_answer()
    log.append([say(answer, 0, *map(str, range(2500)))])
    assert log.read(answer, 0, 2500).chunks == [Text(str(n)) for n in range(2500)]


def test_a_crash_between_chunk_and_cursor_leaves_neither():
    answer = new_answer()

    def crash_at_the_cursor(execute, sql, *arguments):
        if sql.startswith("UPDATE"):
            assert Chunk.objects.count() == 1
            raise SystemExit
        return execute(sql, *arguments)

    with connection.execute_wrapper(crash_at_the_cursor), pytest.raises(SystemExit):
        log.append([say(answer, 0, "a")])
    assert (row(answer).cursor, Chunk.objects.count()) == (0, 0)


def test_repeating_a_commit_doubles_nothing():
    answer = new_answer()
    for _ in range(2):
        assert log.append([say(answer, 0, "a", "b")]) == {answer}
    assert (row(answer).cursor, Chunk.objects.count()) == (2, 2)


def test_only_a_streaming_row_at_the_expected_cursor_takes_text():
    good, ended, deleted, elsewhere = (new_answer() for _ in range(4))
    end_answer(ended, Reason.USER_CANCEL)
    row(deleted).conversation.delete()
    entries = [say(id_, 0, "a") for id_ in (good, ended, deleted)]
    assert log.append([*entries, say(elsewhere, 5, "a")]) == {good}
    assert Chunk.objects.get().message_id == good


@pytest.mark.parametrize(
    ("reason", "status"),
    [
        (None, "complete"),
        (Reason.ADMIN_CANCEL, "stopped"),
        (Reason.LENGTH, "interrupted"),
    ],
)
def test_the_end_folds_the_chunks_once_and_for_all(reason, status):
    answer = new_answer()
    log.append([Stretch(answer, 0, [Reasoning("Hm"), Text("a"), Text("b")])])
    assert end_answer(answer, reason)
    assert not end_answer(answer, Reason.USER_CANCEL)
    ended = row(answer)
    assert (ended.status, ended.reason, ended.cursor) == (status, reason or "", 4)
    assert ended.content == [Reasoning("Hm"), Text("ab")]


def test_a_stop_that_races_the_writer_keeps_all_that_committed():
    def write_until_refused(answer):
        cursor = 0
        while cursor < 200 and log.append([say(answer, cursor, "x")]):
            cursor += 1
        connection.close()
        return cursor

    with ThreadPoolExecutor(1) as thread:
        for _ in range(10):
            answer = new_answer()
            writing = thread.submit(write_until_refused, answer)
            while not row(answer).cursor:
                pass
            end_answer(answer, Reason.USER_CANCEL)
            assert writing.result() == len(row(answer).text)


def test_only_a_lapsed_lease_is_lost():
    living, dead, revived = (new_answer() for _ in range(3))
    lapse(dead)
    lapse(revived)
    assert leases.expired() == [dead, revived]
    assert leases.renew([revived]) == {revived}
    lost = [end_answer(id_, Reason.SERVER_LOST) for id_ in (living, dead, revived)]
    assert lost == [False, True, False]
    assert leases.renew([living, dead]) == {living}


def test_chunks_are_pruned_only_after_the_window():
    running, recent, old = answers = [new_answer() for _ in range(3)]
    log.append([say(id_, 0, "a", "b") for id_ in answers])
    end_answer(recent, None)
    end_answer(old, None)
    Message.objects.filter(id=old).update(ended_at=Now() - timedelta(seconds=601))
    assert log.prune(600) == 1
    assert {chunk.message_id for chunk in Chunk.objects.all()} == {running, recent}
    assert row(old).text == "ab"
    with pytest.raises(log.UnreadableError, match="unknown_cursor"):
        log.read(old, 0, 2)
