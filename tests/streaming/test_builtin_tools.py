from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from streaming.tools.builtin import TOOLS
from tests.support.waiting import PATIENCE, run

CLOCK, CALCULATOR = TOOLS


def calculate(expression):
    return run(CALCULATOR.run({"expression": expression}, PATIENCE))[:2]


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("2 + 3 * 4", "14"),
        (" 0.1 + 0.2", "0.3"),
        ("2^64 + 1", "18446744073709551617"),
        ("-7 // 2 % 3", "2"),
        ("sqrt(16) * cos(pi)", "-4"),
    ],
)
def test_arithmetic(expression, result):
    assert calculate(expression) == (result, False)


@pytest.mark.parametrize(
    ("expressions", "words"),
    [
        (["9**9**9", "10**999 * 10**999", "1e308 * 10", "exp(1000)"], "too large"),
        (["1e999"], "too large"),
        (["1/0", "1.5 % 0", "0 ** -1"], "division by zero"),
        (["(-8) ** 0.5", "log(0)"], "domain"),
        (["'a' * 9", "open('x')", "pi.real"], "is not arithmetic"),
        (["sqrt()", "abs(1, 2)"], "number of arguments"),
        (["2 +", "2 × 3"], "invalid syntax"),
        (["\0", "-" * 499 + "x"], "Cannot calculate"),
    ],
)
def test_anything_else_is_an_error_for_the_model(expressions, words):
    for text, is_error in map(calculate, expressions):
        assert is_error
        assert words in text


def test_the_clock_knows_time_zones():
    days = [datetime.now(ZoneInfo("Asia/Taipei")).date()]
    text, *_ = run(CLOCK.run({"time_zone": "Asia/Taipei"}, PATIENCE))
    days.append(datetime.now(ZoneInfo("Asia/Taipei")).date())
    assert text.split()[1] in map(str, days)
    assert text.endswith("+0800 (Asia/Taipei)")
    for name in ("Mars/Olympus", "../x", "Asia"):
        assert run(CLOCK.run({"time_zone": name}, PATIENCE)).is_error
