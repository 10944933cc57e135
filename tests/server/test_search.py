import json
import uuid

import pytest

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat import deletion, index, log, turns
from chatapp.chat.ending import end_answer
from chatapp.chat.models import Conversation
from chatapp.chat.search import search
from streaming.deltas import Data
from streaming.reasons import Reason
from streaming.stretch import Stretch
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


def quoted(query):
    """Each hit's snippet, with its matches in brackets."""
    return [
        "".join(f"[{text}]" if is_match else text for text, is_match in hit.snippet)
        for hit in found(query).hits
    ]


def test_an_answer_is_found_and_quoted_as_it_is_shown():
    chat("Question", "## Plan\n\n- **深度**学习 is un*believ*able, caf&eacute; `a_b`")
    for query, snippet in {
        "深度学习": "Plan [深度学习] is unbelievable, café a_b",
        "**深度**学习": "Plan [深度][学习] is unbelievable, café a_b",
        "unbelievable cafe": "Plan 深度学习 is [unbelievable], [café] a_b",
        "a_b": "Plan 深度学习 is unbelievable, café [a_b]",
    }.items():
        assert quoted(query) == [snippet], query


def test_json_is_found_and_quoted_decoded():
    owner = User.objects.create(username="alice")
    answer = turns.begin(
        Conversation(owner=owner), turns.Question("Q"), "openai:alpha", uuid.uuid4()
    )
    data = Data(json.dumps({"note": "one\nsecond 数据 😀\0"}))
    log.append([Stretch(answer.id, 0, [data])])
    end_answer(answer.id, None)
    assert quoted("second 数据 😀") == ["note: one [second] [数据] [😀]\ufffd"]


def test_what_only_the_source_holds_is_found_too():
    chat("Question", r"[The guide](https://example.com/setup) to $\alpha$")
    assert quoted("alpha") == [r"The guide to \[alpha]"]
    assert quoted("guide setup") == [r"The [guide] to \alpha"]
    assert [marks(hit.snippet) for hit in found("example.com").hits] == [
        ["example.com"]
    ]


def test_a_question_is_quoted_as_it_was_typed():
    chat("Is 2**10 a **kilo**?", "Yes")
    assert quoted("2**10") == ["Is [2**10] a **kilo**?"]


def test_punctuation_around_words_is_optional():
    chat("Question", "机器学习 and 深度学习: concatenate a cat, deployment in C++")
    for query, marked in {
        "《机器学习》": ["机器学习"],
        "「机器学习」、（深度学习）": ["机器学习", "深度学习"],
        "机器学习，深度学习？": ["机器学习", "深度学习"],
        "(deployment)": ["deployment"],
        "[deployment]:": ["deployment"],
        "¿«deployment»…?": ["deployment"],
        "#deployment -": ["deployment"],
        "_deployment_": ["deployment"],
        "cat,deployment": ["cat", "deployment"],
        "(c++)": ["C++"],
    }.items():
        assert [marks(hit.snippet) for hit in found(query).hits] == [marked], query


def test_either_spelling_finds_the_other():
    for written, typed in [
        ("Łódź", "lodz"),
        ("København", "kobenhavn"),
        ("Đà Nẵng", "da nang"),
        ("Encyclopædia Œuvre", "encyclopaedia oeuvre"),
        ("Diyarbakır İzmir", "diyarbakir izmir"),
        ("Þórður Ħamrun", "thordur hamrun"),
        ("Hawaiʻi", "hawaii"),
        ("ﾃﾞｰﾀ ﾊﾟﾝ", "データ パン"),
        ("カ\u3099ラス", "ガラス"),
        ("\u1112\u1161\u11ab\u1100\u1173\u11af", "한글"),
        ("مُحَمَّدٌ", "محمد"),
        ("جمـــيل أحمد", "جميل احمد"),
        ("کتابی", "كتابي"),
        ("می\u200cخواهم", "میخواهم"),
        ("٢٠٢٤", "2024"),
        ("שָׁלוֹם", "שלום"),
        ("צה״ל", 'צה"ל'),
        ("hy\u00adphen\u2011ated", "hyphen-ated"),
    ]:
        for text, query in (written, typed), (typed, written):
            conversation = chat("Question", f"→ {text} ←")
            hits = found(query).hits
            assert [marks(hit.snippet) for hit in hits] == [text.split()], query
            deletion.delete(conversation)


def test_marks_that_make_another_word_count():
    chat("Question", "काम ข้าว ガラス ﾊﾟﾝ 한국 किताब الْكِتَاب می\u200cخواهم Øl")
    for query in "काम", "ข้าว", "ガラス", "パン", "한", "ताब", "كتاب", "خواهم", "ø":
        assert len(found(query).hits) == 1, query
    for query in "कम", "ขาว", "ข่าว", "カラス", "ハン", "バン", "하":
        assert found(query).hits == [], query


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
    turns.rename(conversation, "Holiday")
    turns.rename(conversation, "Budget 预算")
    assert [marks(hit.title) for hit in found("预算").hits] == [["预算"]]
    assert (found("holiday").hits, len(found("unfinished").hits)) == ([], 1)
    deletion.delete(conversation)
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


def test_a_long_message_is_indexed_apart_from_its_transaction_and_keeps_its_order():
    filler = "数据 " * limits.INDEXED_AT_ONCE_CHARS
    older, newer = chat("Hi", f"{filler}needle"), chat("Hi", "A needle")
    assert index.waiting().count() == 1
    assert [hit.conversation for hit in found("needle").hits] == [newer, older]
    assert not index.waiting().exists()
