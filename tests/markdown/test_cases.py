import json
from itertools import pairwise

import pytest

from bench import flicker
from streaming.markdown import View, render
from tests.markdown import dom, texts
from tests.markdown.cases import ANSWERS, CASES, MODES, outline

pytestmark = pytest.mark.usefixtures("no_fallback")


@pytest.mark.parametrize("name", CASES)
def test_it_renders(name, sanitizer):
    expected = dict(CASES[name])
    text = expected.pop("text")
    assert expected
    assert {mode: outline(render(text, **MODES[mode])) for mode in expected} == expected


@pytest.mark.parametrize(
    "text", ["512*64", "snake_case", "a*b + c*d", "```\n$a * $b **c\n```\n"]
)
def test_no_prefix_invents_or_loses_a_character(text):
    final = dom.parse(render(text)).text
    for end in range(len(text) + 1):
        assert final.startswith(dom.parse(render(text[:end], partial=True)).text)
        stopped = dom.parse(render(text[:end], partial=True, ended=True)).text
        assert stopped.strip("`\n ") == text[:end].strip("`\n ")


def test_words_of_different_blocks_stay_apart():
    text = "# a\nb\nc\n- d\n- e\n\n|f|g|\n|-|-|\n|h|i|\n```\nj\n```\nk"
    assert dom.parse(render(text)).text.split() == list("abcdefghijk")


@pytest.mark.parametrize("name", ANSWERS)
def test_both_sanitizers_leave_the_same_dom(name, monkeypatch):
    with_bleach = dom.parse(render(ANSWERS[name]))
    monkeypatch.setenv("CHAT_SANITIZER", "nh3")
    assert dom.parse(render(ANSWERS[name])) == with_bleach


@pytest.mark.parametrize("name", ANSWERS)
def test_no_frame_shows_text_that_the_answer_will_not(name):
    text, view = ANSWERS[name], View()
    final = render(text)
    for start, end in pairwise([0, *flicker.cut_points(text, name)]):
        view = view.extend(text[start:end])
        verdict = flicker.judge(view.html, final)
        assert (verdict.bad, verdict.phantom) == (False, False), text[:end]


def test_real_answers_end_as_their_one_shot_render(shared_data):
    with (shared_data / "answers" / "answers.jsonl").open(encoding="utf-8") as lines:
        answers = [json.loads(line)["text"] for line in lines]
    assert answers
    for text in answers:
        page = dom.parse("")
        for ops, _ in dom.frames(texts.chunked(text, [7, 60, 23])):
            dom.apply(page, ops)
        assert page == dom.parse(render(text))
