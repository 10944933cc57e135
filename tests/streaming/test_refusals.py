"""What each known refusal means, and how a request is made plainer after any other."""

from dataclasses import replace
from pathlib import Path

import pytest

from streaming import limits
from streaming.deltas import LeftOut, Reasoning, Text, Trimmed, fold
from streaming.events import Finish
from streaming.generation import Generation
from streaming.prompt import Prompt
from streaming.providers import errors
from streaming.remedies import Remedy
from streaming.rephrasing import Lessons
from streaming.talk import Turn
from streaming.tools.builtin import TOOLS
from tests.support.waiting import run

OVERFLOWS = [
    (429, "Request too large for gpt-5 in organization on tokens per min. rate_limit"),
    (400, "Trying to keep the first 5000 tokens when context overflows."),
    (400, "The number of tokens to keep (n_keep: 5000) is too high"),
    (400, "The initial prompt is greater than the context length"),
    (400, "the prompt is longer than the context length currently available"),
    (400, "Your input exceeds the context window of this model."),
    (400, "This model's maximum prompt length is 131072 but the request has more"),
    (400, "Input is too long for requested model."),
    (400, "Invalid request: Your request exceeded model token limit: 262144"),
    (400, "invalid params, context window exceeds limit"),
]
OTHERS = [
    (400, "Function tools with reasoning_effort are not supported", "responses-api"),
    (400, "must be verified to generate reasoning summaries", "summary"),
    (400, '"code": "invalid_encrypted_content"', "thoughts"),
    (404, "Items are not persisted when `store` is set to false.", "thoughts"),
    (400, "The block is bound to a different conversation.", "thoughts"),
    (400, "`thinking` blocks cannot be modified.", "thoughts"),
    (400, "does not support oneOf, allOf, or anyOf at the top level", "union-tools"),
    (422, '"loc": ["body", "stream_options"]', "usage"),
    (400, "This response_format type is unavailable now", "schema"),
    (400, "Function call is missing a thought_signature", "signed-calls"),
    (400, "The `reasoning_content` must be passed back", "reasoned-calls"),
    (400, "library/gemma3 does not support tools", "tools"),
    (404, "No endpoints found that support tool use.", "tools"),
]


@pytest.mark.parametrize(
    ("status", "words", "reason", "remedy"),
    [
        *((*row, "context_overflow", None) for row in OVERFLOWS),
        *((status, words, "upstream_error", it) for status, words, it in OTHERS),
        (400, "messages[1].content must be a string", "images_refused", "old-images"),
        (400, "Total number of images exceeds 8", "too_many_images", "old-images"),
        (403, '"flagged_input": "input is too long"', "content_filter", None),
        (400, '"code": "content_filter"', "content_filter", None),
        (400, "API key not valid. Please pass a valid API key.", "key_refused", None),
        (403, '"code": "model_not_found"', "model_unavailable", None),
        (400, "You uploaded an unsupported image.", "upstream_error", None),
        (403, "Forbidden", "key_refused", None),
    ],
)
def test_a_known_refusal_has_its_reason_and_remedy(status, words, reason, remedy):
    refused = errors.refusal(status, {}, words)
    assert (refused.reason, refused.remedy, refused.retry_after) == (
        reason,
        remedy,
        None,
    )
    if words != "Forbidden":
        in_stream = errors.reported(words)
        assert (in_stream.reason, in_stream.remedy) == (reason, remedy)


HELLO = Text("Hello")
HISTORY = [Turn(role, f"{n}" * 300) for n in range(4) for role in ("user", "assistant")]
FULL = Prompt(
    "m",
    [Turn("user", "Hi")],
    [*HISTORY, Turn("user", "See", [Path("a.jpg")]), Turn("assistant", "Seen")],
    tools=TOOLS,
    parameters={"temperature": 2},
)


class Fussy:
    """It answers a prompt that `takes` likes, and says nothing useful about others."""

    def __init__(self, prompt, takes, *, refusal=(400, "No."), said=(HELLO,)):
        self.asked, self._takes, self._refusal, self._said = [], takes, refusal, said
        content = []
        self.generation = Generation(self, prompt, limits.Tuning(), content.append)
        self.reason = run(self.generation.run()).reason
        self.parts = fold(content)

    async def prepare(self):
        pass

    async def stream(self, prompt):
        self.asked.append(prompt)
        if self._takes(prompt):
            for delta in self._said:
                yield delta
        elif self._refusal:
            raise errors.refusal(self._refusal[0], {}, self._refusal[1])
        yield Finish("stop")


def has_images(prompt):
    return any(turn.images for turn in prompt.history)


@pytest.mark.parametrize(
    ("takes", "tries", "notes"),
    [
        (lambda p: not p.parameters, 2, [LeftOut(("parameters", "extras"))]),
        (lambda p: not has_images(p), 3, [LeftOut(("old-images",))]),
        (lambda p: len(p.history) < 10, 4, [Trimmed()]),
        (lambda p: not p.tools, 5, [LeftOut(("tools",))]),
        (
            lambda p: not (p.tools or p.parameters),
            6,
            [LeftOut(("old-images", "tools", "parameters", "extras"))],
        ),
        (
            lambda p: not (p.tools or p.history),
            7,
            [Trimmed(), LeftOut(("tools", "parameters", "extras"))],
        ),
    ],
)
def test_a_guess_leaves_out_no_more_than_it_must_and_says_so(takes, tries, notes):
    model = Fussy(FULL, takes)
    assert (len(model.asked), model.parts) == (tries, [*notes, Text("Hello")])


@pytest.mark.parametrize(
    ("prompt", "tries"), [(FULL, 7), (Prompt("m", FULL.question), 2)]
)
def test_guesses_run_out_and_teach_nothing(prompt, tries):
    model = Fussy(prompt, lambda _: False, refusal=(422, "No."))
    assert (model.reason, len(model.asked), model.parts) == (
        "upstream_error",
        tries,
        [],
    )
    assert not any(model.generation.lessons())


def test_no_run_of_refusals_outlasts_the_limit():
    endless = replace(FULL, history=[Turn("user", "a"), Turn("assistant", "b")] * 5000)
    model = Fussy(endless, lambda _: False, refusal=(400, "prompt is too long"))
    assert (model.reason, len(model.asked)) == ("context_overflow", limits.FORMS)


def test_one_chats_settings_teach_nothing_about_the_model():
    general, own = Fussy(FULL, lambda p: not p.parameters).generation.lessons()
    assert (general, Remedy.NO_PARAMETERS in own.remedies) == (Lessons(), True)


def test_an_empty_reply_is_taken_for_an_overflow():
    model = Fussy(FULL, lambda p: not p.history, refusal=None)
    assert (len(model.asked), model.parts) == (4, [Trimmed(), Text("Hello")])
    assert Fussy(FULL, lambda _: False, refusal=None).reason == "no_answer"


@pytest.mark.parametrize(
    "said", [[Reasoning("Hm")], [Text(" \n")], [Text("<think>Hm</think>\n")]]
)
def test_reasoning_or_blanks_alone_are_no_answer_and_are_not_asked_again(said):
    model = Fussy(FULL, lambda _: True, said=said)
    assert (model.reason, len(model.asked)) == ("no_answer", 1)


@pytest.mark.parametrize("refusal", [None, (400, "No.")], ids=["empty", "400"])
def test_a_passing_fault_costs_no_history_and_no_other_chat_anything(refusal):
    turns = iter([False, True])
    model = Fussy(replace(FULL, parameters={}), lambda _: next(turns), refusal=refusal)
    general, own = model.generation.lessons()
    assert model.asked[-1].history == FULL.history
    assert (general, own.most_tokens) == (Lessons(), None)


def test_a_long_chat_learns_no_size_from_a_refusal_of_something_else():
    trimmed = FULL.within(FULL.tokens - 1)
    refusal = (400, "This model does not support tools")
    _, own = Fussy(trimmed, lambda p: not p.tools, refusal=refusal).generation.lessons()
    assert (trimmed.trimmed, own.most_tokens) == (True, None)
