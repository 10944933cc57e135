import pytest

from streaming.prompt import Prompt
from streaming.providers import errors
from streaming.talk import Turn

# Each turn counts as 104 tokens.
HISTORY = [Turn(role, f"{n}" * 300) for n in range(4) for role in ("user", "assistant")]
PROMPT = Prompt("m", [Turn("user", "字" * 100)], HISTORY)


@pytest.mark.parametrize(
    ("context", "kept"), [(1300, 8), (1200, 6), (600, 2), (400, 0), (1, 0)]
)
def test_whole_turns_go_oldest_first_and_the_question_never(context, kept):
    fitted = PROMPT.fitted(context)
    assert fitted.turns()[:-1] == HISTORY[len(HISTORY) - kept :]
    assert (fitted.turns()[-1].text, fitted.trimmed) == ("字" * 100, kept < 8)


def test_one_huge_turn_is_shortened_and_its_answer_kept():
    huge = Turn("user", f"Start {'字' * 100_000} Sum it up")
    prompt = Prompt(
        "m", [Turn("user", "Again")], [*HISTORY, huge, Turn("assistant", "Sum")]
    )
    first, second, _ = (fitted := prompt.fitted(4000)).turns()
    assert (first.text[:6], first.text[-9:], second.text) == (
        "Start ",
        "Sum it up",
        "Sum",
    )
    assert 2900 < sum(turn.tokens for turn in fitted.turns()) <= 3000
    for _ in range(5):
        fitted = fitted.halved()
    assert not fitted.history


def test_halving_always_comes_to_an_end():
    sizes, prompt = [], PROMPT
    while prompt.history:
        sizes.append(len((prompt := prompt.halved()).history))
    assert sizes == [4, 2, 0]


@pytest.mark.parametrize(
    "message",
    [
        "image input is not supported",
        "image_url is only supported by certain models",
        "No endpoints found that support image input",
        "this model does not support multimodal requests",
    ],
)
def test_a_refused_image_is_told_from_other_errors(message):
    assert errors.refusal(400, {}, message).reason == "images_refused"
