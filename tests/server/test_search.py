import pytest

from chatapp.accounts.models import User
from chatapp.chat import index, keeping
from chatapp.chat.search import search
from streaming import limits
from streaming.reasons import Reason
from tests.support.databases import on_both_databases
from tests.support.history import chat

pytestmark = [on_both_databases, pytest.mark.usefixtures("database")]

TEXT = (
    "Die Straße zum **Café** in МОСКВА: Deployment of snake_case in C++ costs 100%. "
    "我们的数据库很快，データベース、한국어 ΟΔΟΣ 😀 ＡＢＣ it’s <b>"
)


def found(query, before=None):
    return search(User.objects.get(username="alice"), query, before)


def marks(pieces):
    return [text for text, is_match in pieces if is_match]


def test_words_are_found_in_any_case_and_script_and_marked_as_written():
    chat("Question", TEXT)
    for query, marked in {
        "deploy": ["Deploy"],
        "STRASSE": ["Straße"],
        "cafe": ["Café"],
        "москва": ["МОСКВА"],
        "οδος": ["ΟΔΟΣ"],
        "数据": ["数据"],
        "据库很": ["据库很"],
        "快": ["快"],
        "データ": ["データ"],
        "국어": ["국어"],
        "😀": ["😀"],
        "abc": ["ＡＢＣ"],
        "c++": ["C++"],
        "snake_case": ["snake_case"],
        "100%": ["100%"],
        "it's <b>": ["it’s", "<b>"],
        '"costs zum"': ["zum", "costs"],
    }.items():
        assert [marks(hit.snippet) for hit in found(query).hits] == [marked], query


def test_what_is_not_there_is_not_found_and_no_query_is_syntax():
    chat("Question", TEXT)
    chat("Question", "Only Bob has zebras", username="bob")
    for query in [
        "zebras",
        "deploy zebras",
        "库数",
        "c#",
        "",
        "%",
        '" OR *',
        "' | §2:*",
    ]:
        assert found(query).hits == [], query


def test_titles_follow_a_rename_and_nothing_outlives_a_delete():
    conversation = chat("Question", "An unfinished ans", reason=Reason.DEADLINE)
    keeping.rename(conversation, "Holiday")
    keeping.rename(conversation, "Budget 预算")
    assert [marks(hit.title) for hit in found("预算").hits] == [["预算"]]
    assert (found("holiday").hits, len(found("unfinished").hits)) == ([], 1)
    keeping.delete(conversation)
    assert index.find(conversation.owner_id, "unfinished", None) == []


def test_a_snippet_is_the_stretch_around_the_match():
    chat("Question", "ß " * 500 + "needle " + "hay " * 500)
    snippet = found("needle").hits[0].snippet
    text = "".join(text for text, _ in snippet)
    assert marks(snippet) == ["needle"]
    assert (text[0], text[-1], len(text)) == ("…", "…", limits.SNIPPET_CHARS + 2)


def test_every_chat_is_reached_by_paging_newest_first():
    chats = [chat("Question", "needle") for _ in range(limits.MATCHES_PER_PAGE + 5)]
    first = found("needle")
    second = found("needle", first.older)
    assert [hit.conversation for hit in first.hits + second.hits] == chats[::-1]
    assert second.older is None


def test_the_most_varied_text_still_ends_and_is_found():
    pairs = (chr(0x4E00 + n % 997) + chr(0x6000 + n // 997) for n in range(400_000))
    chat("Question", "needle " + "x" * 5000 + " " + "".join(pairs))
    assert len(found("needle " + "x" * 100).hits) == 1
