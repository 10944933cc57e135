"""Sources, searches and pictures, as each protocol sends them."""

import pytest

from streaming import limits
from streaming.deltas import LeftOut, Picture, Search, Source, Text
from tests.streaming.replay import Replay, byte_by_byte, whole
from tests.support.replies import data, event

A, B = "https://a.example/", "https://b.example/"
DONE = b"data: [DONE]\n\n"
COMPLETED = event("response.completed", response={})


def chunk(top=(), **delta):
    return data(choices=[{"delta": delta}], **dict(top))


def cited(url, end):
    return {"type": "url_citation", "url": url, "title": "T", "end_index": end}


@pytest.mark.parametrize("cut", [whole, byte_by_byte])
def test_an_annotation_in_a_bold_word_leaves_the_text_whole(cut):
    annotation = {"type": "url_citation", "url_citation": cited(A, 22)}
    body = chunk(content="<think>Hm</think>") + chunk(content="**Te")
    body += chunk(annotations=[annotation, annotation]) + chunk(content="a**") + DONE
    assert Replay("openai", cut(body)).parts[1:] == [
        Text("**Tea**"),
        Source(1, A, "T", at=5),
    ]


def test_results_that_come_in_every_chunk_are_kept_once_with_their_numbers():
    listed = {"citations": [A, A, B]}
    titled = {"search_results": [{"url": A, "title": "Tea"}], **listed}
    body = chunk(listed, content="One") + chunk(listed, content="[3]") + chunk(titled)
    assert Replay("openai", whole(body + DONE)).parts == [
        Text("One[3]"),
        *(Source(1, A), Source(2, A), Source(3, B), Source(1, A, "Tea")),
    ]


@pytest.mark.parametrize("other", ["text", {"a": 1}, [5, None, {"start": 1}]])
def test_another_kind_of_citations_ends_no_answer(other):
    body = chunk({"citations": other}, content="One", annotations=[{"type": "file"}])
    replay = Replay("openai", whole(body + DONE))
    assert (replay.parts, replay.outcome.reason) == ([Text("One")], None)


def test_offsets_count_in_their_own_message():
    def said(index, text):
        return event("response.output_text.delta", output_index=index, delta=text)

    added = event(
        "response.output_text.annotation.added", output_index=1, annotation=cited(A, 3)
    )
    part = {"text": "Two more", "annotations": [cited(A, 3), cited(B, 8)]}
    done = {"output_index": 1, "item": {"type": "message", "content": [part]}}
    body = said(0, "One") + said(1, "Two") + added + said(1, " more")
    body += event("response.output_item.done", **done) + COMPLETED
    assert Replay("responses", whole(body)).parts == [
        Text("One\n\nTwo more"),
        *(Source(1, A, "T", at=8), Source(2, B, "T", at=13)),
    ]


def test_perplexitys_results_keep_their_ids():
    body = event("response.reasoning.search_queries", queries=["tea", "cha"])
    results = [{"id": 7, "url": A, "title": "T"}]
    body += event("response.reasoning.search_results", results=results)
    body += event("response.output_text.delta", output_index=1, delta="Hot[7]")
    assert Replay("responses", whole(body + COMPLETED)).parts == [
        *(Search("tea\ncha\n"), Text("Hot[7]"), Source(7, A, "T")),
    ]


def test_a_source_outlives_a_cut_in_its_text():
    citation = {"type": "citations_delta", "citation": {"url": A, "title": "T"}}
    body = event("content_block_delta", index=0, delta=citation)
    body += event("content_block_delta", delta={"type": "text_delta", "text": "Te"})
    replay = Replay("anthropic", whole(body))
    assert replay.parts == [Text("Te"), Source(1, A, "T")]
    assert replay.outcome.reason == "upstream_closed"


@pytest.mark.parametrize(
    ("content", "notice"),
    [({"error_code": "unavailable"}, "failed-search"), ([], "empty-search")],
)
def test_a_search_that_brings_nothing_is_told_and_the_answer_goes_on(content, notice):
    result = {"type": "web_search_tool_result", "content": content}
    body = event("content_block_start", index=1, content_block=result)
    body += event("content_block_delta", delta={"type": "text_delta", "text": "So"})
    replay = Replay("anthropic", whole(body + event("message_stop")))
    assert (replay.parts, replay.outcome.reason) == (
        [LeftOut((notice,)), Text("So")],
        None,
    )


def test_sources_past_the_limit_are_told_and_cost_no_words():
    urls = [f"{A}{n}" for n in range(limits.SOURCES + 1)]
    body = chunk({"citations": urls}, content="One") + chunk(content=" two") + DONE
    text, notice, *sources = Replay("openai", whole(body)).parts
    assert (text, notice) == (Text("One two"), LeftOut(("sources",)))
    assert len(sources) == limits.SOURCES


def test_each_picture_is_a_part_and_one_that_is_lost_is_told():
    async def keep(drawing):
        return Picture(drawing.base64) if drawing.base64 != "bad" else None

    urls = ["data:image/png;base64,one", "data:,two", "data:,bad", A]
    body = chunk(images=[{"image_url": {"url": url}} for url in urls]) + DONE
    replay = Replay("openai", whole(body), keep_picture=keep)
    assert replay.parts == [
        *(Picture("one"), Picture("two"), LeftOut(("picture",)), Source(1, A)),
    ]
    assert replay.outcome.reason is None


def test_only_a_record_with_a_picture_may_be_larger_and_it_has_a_limit_too():
    def reason(*records):
        body = b"".join(records) + DONE
        pieces = [body[at : at + 2**16] for at in range(0, len(body), 2**16)]
        return Replay("openai", pieces).outcome.reason

    def drawn(size):
        url = "data:image/png;base64," + "A" * size
        return chunk(content="So", images=[{"image_url": {"url": url}}])

    large = limits.UPSTREAM_RECORD_BYTES
    assert reason(drawn(large)) is None
    assert reason(drawn(large), chunk(content="a" * large)) == "oversized_record"
    assert reason(drawn(limits.PICTURE_RECORD_BYTES)) == "oversized_record"
