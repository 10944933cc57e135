"""static/js/patch.js, in Chromium, on the patches that the renderer really makes."""

from pathlib import Path

import pytest
from hypothesis import given

from streaming.markdown import render
from tests.markdown import dom, texts
from tests.markdown.cases import ANSWERS, CASES
from tests.support.properties import examples

pytestmark = pytest.mark.usefixtures("no_fallback")

PATCHER = Path(__file__).parents[2] / "static" / "js" / "patch.js"
_IMPORT = """async source => {
    const blob = new Blob([source], { type: "text/javascript" });
    Object.assign(window, await import(URL.createObjectURL(blob)));
}"""
# Equal nodes, not equal markup: a split text node would send later paths astray.
_FIRST_MISMATCH = """frames => {
    const [live, fresh] = [0, 1].map(() => document.createElement("div"));
    for (const [ops, html] of frames) {
        if (!isPatch(ops)) return { refused: ops };
        preparePatch(live, ops)();
        fresh.innerHTML = html;
        if (!live.isEqualNode(fresh)) return { live: live.innerHTML, fresh: html };
    }
    return null;
}"""


@pytest.fixture(scope="module")
def page(browser):
    blank = browser.new_page()
    blank.evaluate(_IMPORT, PATCHER.read_text())
    yield blank
    blank.close()


def first_mismatch(page, text, sizes, *, complete=True):
    frames = dom.frames(texts.chunked(text, sizes), complete=complete)
    return page.evaluate(_FIRST_MISMATCH, [[ops, render(**at)] for ops, at in frames])


@pytest.mark.parametrize("complete", [True, False])
def test_every_case_a_character_at_a_time(page, complete):
    for name, case in CASES.items():
        assert not first_mismatch(page, case["text"], [1], complete=complete), name


@pytest.mark.parametrize("name", ANSWERS)
def test_whole_answers(page, name, sanitizer):
    assert not first_mismatch(page, ANSWERS[name], [5, 90, 31])


@examples(50)
@given(texts.markdown | texts.hostile, texts.chunk_sizes)
def test_any_text(page, text, sizes):
    assert not first_mismatch(page, text, sizes)


@pytest.mark.parametrize(
    "ops",
    [
        {},
        [[]],
        [[[0], 0]],
        [[[-1], 0, ""]],
        [[[0], 0.5, ""]],
        [[0, 0, ""]],
        [[[], 0, 0, 0]],
    ],
)
def test_a_malformed_patch_is_refused(page, ops):
    assert page.evaluate("ops => isPatch(ops)", ops) is False


@pytest.mark.parametrize(
    "misfit",
    [[[5], 0, ""], [[0], 0, ""], [[0, 0], 9, ""], [[0], 1, 1, ""], [[0, 0], 0, 0, ""]],
)
def test_a_patch_that_does_not_fit_changes_nothing(page, misfit):
    outcome = page.evaluate(
        """ops => {
            const root = document.createElement("div");
            root.innerHTML = "<p>a</p>";
            try { preparePatch(root, ops)(); }
            catch (error) { return [error.name, root.innerHTML]; }
        }""",
        [[[0, 0], 0, "b"], misfit],
    )
    assert outcome == ["RangeError", "<p>a</p>"]
