from streaming.deltas import Text
from streaming.events import Usage
from streaming.meter import Meter, guess_input, guess_tokens
from streaming.prompt import Prompt
from streaming.talk import Turn

PROMPT = Prompt("m", [Turn("user", "word" * 10)], instructions="rule" * 2)


def tokens(meter):
    usage = meter.usage
    return usage.tokens.input_tokens, usage.tokens.output_tokens, usage.is_estimated


def asked():
    meter = Meter()
    meter.asking(PROMPT)
    return meter


def test_guesses():
    assert guess_tokens("word" * 25) == 25
    assert guess_tokens("数据库") == 3
    assert guess_input(PROMPT) == 10 + 2 + 4


def test_a_report_after_the_last_word_is_exact():
    meter = asked()
    meter.heard(Text("word" * 50))
    meter.reported(Usage(7, 3))
    assert tokens(meter) == (7, 3, False)


def test_words_after_the_last_report_are_estimated():
    meter = asked()
    meter.reported(Usage(7, 1))  # as Anthropic does before the first word
    meter.heard(Text("word" * 50))
    assert tokens(meter) == (7, 51, True)


def test_a_report_of_zeros_is_no_report():
    meter = asked()
    meter.heard(Text("word" * 5))
    meter.reported(Usage(0, 0))
    assert tokens(meter) == (16, 5, True)


def test_a_prompt_counts_before_the_first_word_unless_it_was_refused():
    meter = asked()
    assert tokens(meter) == (16, 0, True)
    meter.refused()
    assert tokens(meter) == (0, 0, False)
    assert meter.usage.first_token_ms is None


def test_attempts_add_up():
    meter = asked()
    meter.reported(Usage(7, 1))
    meter.refused()
    meter.asking(PROMPT)
    meter.heard(Text("Hello"))
    meter.reported(Usage(7, 3))
    assert tokens(meter) == (14, 4, False)
