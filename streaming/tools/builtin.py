"""Two tools that can do no harm: a clock and a calculator."""

import ast
import math
import operator
from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from streaming import limits
from streaming.tools.base import Tool, ToolError
from streaming.tools.wording import Failure, gettext_noop

Number = int | float

_CONSTANTS = {"pi": math.pi, "e": math.e}
_FUNCTIONS: dict[str, Callable[..., Number]] = {
    "abs": abs,
    **{
        name: getattr(math, name)
        for name in "sqrt exp log log10 sin cos tan floor ceil".split()  # noqa: SIM905
    },
}


def _power(base: Number, exponent: Number) -> Number:
    # Asked beforehand, since working out 9**9**9 would never end.
    if abs(base) > 1 and exponent * math.log10(abs(base)) > limits.CALCULATOR_DIGITS:
        raise OverflowError
    # `math.pow` raises where `**` would give a complex number.
    return base**exponent if isinstance(exponent, int) else math.pow(base, exponent)


_OPERATORS: dict[type[ast.AST], Callable[..., Number]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}


def _evaluate(node: ast.expr) -> Number:
    match node:
        case ast.Constant(int() | float() as value):
            result = value
        case ast.Name(name) if name in _CONSTANTS:
            result = _CONSTANTS[name]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            result = _FUNCTIONS[name](*map(_evaluate, arguments))
        case _:
            raise ToolError(Failure.NOT_ARITHMETIC.format(term=ast.unparse(node)))
    if not abs(result) < 10**limits.CALCULATOR_DIGITS:
        raise OverflowError
    return result


async def _calculate(arguments: dict[str, Any]) -> str:
    expression = arguments["expression"].strip().replace("^", "**")
    try:
        result = _evaluate(ast.parse(expression, mode="eval").body)
    except (RecursionError, SyntaxError):
        raise ToolError(Failure.BAD_SYNTAX) from None
    except OverflowError:
        raise ToolError(Failure.TOO_LARGE) from None
    except ZeroDivisionError:
        raise ToolError(Failure.DIVISION_BY_ZERO) from None
    except TypeError:
        raise ToolError(Failure.WRONG_OPERANDS) from None
    except ValueError:
        raise ToolError(Failure.OUTSIDE_DOMAIN) from None
    return f"{result:.15g}" if isinstance(result, float) else str(result)


async def _tell_time(arguments: dict[str, Any]) -> str:
    name = arguments.get("time_zone") or "UTC"
    try:
        return f"{datetime.now(ZoneInfo(name)):%A %Y-%m-%d %H:%M:%S %z} ({name})"
    except (KeyError, OSError, ValueError):
        raise ToolError(Failure.NO_SUCH_ZONE.format(name=name)) from None


def _one_string(name: str, description: str, *, required: bool) -> dict[str, Any]:
    text = {"type": "string", "description": description}
    return {
        "type": "object",
        "properties": {name: text | {"maxLength": limits.CALCULATOR_CHARS}},
        "required": [name] if required else [],
    }


TOOLS = [
    Tool(
        "current_time",
        gettext_noop("Tells the date and the time."),
        _one_string(
            "time_zone", "Such as Asia/Taipei. UTC by default.", required=False
        ),
        is_safe=True,
        work=_tell_time,
    ),
    Tool(
        "calculator",
        gettext_noop("Works out an arithmetic expression."),
        _one_string(
            "expression",
            f"Numbers, + - * / // % **, pi, e, and {', '.join(_FUNCTIONS)}.",
            required=True,
        ),
        is_safe=True,
        work=_calculate,
    ),
]
