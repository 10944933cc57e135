from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from streaming.tools.builtin import TOOLS
from tests.support.waiting import PATIENCE, run

CLOCK, CALCULATOR = TOOLS


def calculate(expression):
    return run(CALCULATOR.run({"expression": expression}, PATIENCE))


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
    "expression",
    [
        *("9**9**9", "10**999 * 10**999", "1e308 * 10", "1e999", "exp(1000)", "1/0"),
        *("(-8) ** 0.5", "'a' * 9", "open('x')", "pi.real", "sqrt()", "2 +", "\0"),
        "-" * 499 + "x",
    ],
    ids=lambda expression: expression[:20].replace("\0", "NUL"),
)
def test_anything_else_is_an_error_for_the_model(expression):
    assert calculate(expression).is_error


def test_the_clock_knows_time_zones():
    days = [datetime.now(ZoneInfo("Asia/Taipei")).date()]
    text, _ = run(CLOCK.run({"time_zone": "Asia/Taipei"}, PATIENCE))
    days.append(datetime.now(ZoneInfo("Asia/Taipei")).date())
    assert text.split()[1] in map(str, days)
    assert text.endswith("+0800 (Asia/Taipei)")
    for name in ("Mars/Olympus", "../x", "Asia"):
        assert run(CLOCK.run({"time_zone": name}, PATIENCE)).is_error
