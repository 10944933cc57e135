"""Real providers' streams, against what their own SDKs made of them."""

import json

import pytest

from streaming.deltas import sources_of
from streaming.events import Usage
from tests.streaming.replay import Replay, byte_by_byte, whole

RECORDINGS = 38
REASONS = {
    "anthropic-anthropic-length-in-tool-call": "length",
    "anthropic-llamacpp-error-midstream": "context_overflow",
    "openai-deepseek-length-in-parallel-tool-calls": "length",
    "openai-groq-error-midstream": "upstream_error",
    "openai-llamacpp-error-midstream": "context_overflow",
    "openai-openai-length": "length",
    "openai-openrouter-error-after-finish": "upstream_error",
    "responses-openai-failed-quota": "quota_exhausted",
    "responses-openai-incomplete-in-tool-call": "length",
}
# The SDK raises on this error chunk before it yields the usage that is in it.
USAGES = {
    "openai-openrouter-error-after-finish": {"input_tokens": 43, "output_tokens": 10}
}


@pytest.mark.parametrize("cut", [whole, byte_by_byte])
@pytest.mark.parametrize("number", range(RECORDINGS))
def test_a_recording_gives_its_expected_outcome(shared_data, number, cut):
    paths = sorted(shared_data.glob("recordings*/*.sse"))
    assert len(paths) == RECORDINGS
    path = paths[number]
    expected = json.loads(path.with_suffix(".json").read_bytes())

    replay = Replay(path.stem.partition("-")[0], cut(path.read_bytes()))

    assert replay.said("text") == expected["text"] + expected.get("refusal", ""), (
        path.stem
    )
    assert replay.said("reasoning") == expected["reasoning"]
    assert replay.calls == [(c["name"], c["arguments"]) for c in expected["tool_calls"]]
    places = {(it.url, it.at) for it in sources_of(replay.parts)}
    named = {(it["url"], it["end"] or None) for it in expected.get("sources", [])}
    assert {url for url, _ in places} == {url for url, _ in named}
    assert {it for it in places if it[1]} == {it for it in named if it[1]}
    assert replay.finish == expected.get("incomplete_reason", expected["finish"])
    usage = USAGES.get(path.stem, expected["usage"])
    counted = replay.usage and Usage(
        replay.usage.input_tokens, replay.usage.output_tokens
    )
    assert counted == (usage and Usage(**usage))
    assert replay.outcome.reason == REASONS.get(path.stem)
    if expected["error"]:
        assert expected["error"]["message"] in replay.outcome.detail


@pytest.mark.parametrize(
    ("name", "searches", "queries"),
    [
        ("anthropic-anthropic-web-search-citations", 2, "San Francisco"),
        ("responses-openai-web-search", 1, "ggplot2"),
        ("openai-openrouter-web-search", 1, ""),  # it does not say
    ],
)
def test_a_recordings_searches_are_shown_and_counted(
    shared_data, name, searches, queries
):
    body = (shared_data / "recordings-responses" / f"{name}.sse").read_bytes()
    replay = Replay(name.partition("-")[0], whole(body))
    assert replay.outcome.usage.tokens.searches == searches
    assert queries in replay.said("search")
