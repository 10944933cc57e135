"""Made-up texts of any size. Each call gives another, so that no cache knows it."""

import random
import string
from collections.abc import Callable

_chance = random.Random(0)  # so that every run has the same texts


def fence(size: int) -> str:
    def function() -> str:
        name, item, number = _word(), _word(), _chance.randrange(1000)
        return (
            f"def {name}(items, limit={number}):\n"
            f"    for {item} in items:  # {_words(3)}\n"
            f"        if len({item}) > limit:\n"
            f'            yield {item}.strip("{_word()}")\n\n'
        )

    return f"```python\n{_repeat(function, size)}```\n"


def bullet_list(size: int) -> str:
    return _repeat(lambda: f"- **{_word()}** {_words(5)} `{_word()}`\n", size)


def table(size: int) -> str:
    def row() -> str:
        return f"| {_word()} | {_chance.randrange(10_000)} | {_words(4)} |\n"

    return f"| Name | Count | Note |\n|---|--:|---|\n{_repeat(row, size)}"


def prose(size: int) -> str:
    return _repeat(lambda: f"{_words(30)} **{_word()}** {_words(20)}.\n\n", size)


def csv(size: int) -> str:
    def row() -> str:
        return f"{_chance.randrange(10**6)},{_word()},{_chance.random():.2f}\n"

    block = _repeat(row, 100_000)  # to make each row anew would take seconds
    return (block * (size // len(block) + 1))[:size]


def chinese(size: int) -> str:
    """Drawn evenly from 20,000 characters, so that hardly a pair comes twice."""
    return "".join(map(chr, _chance.choices(range(0x4E00, 0x4E00 + 20_000), k=size)))


def _repeat(piece: Callable[[], str], size: int) -> str:
    pieces = []
    while size > 0:
        pieces.append(piece())
        size -= len(pieces[-1])
    return "".join(pieces)


def _words(count: int) -> str:
    return " ".join(_word() for _ in range(count))


def _word() -> str:
    return "".join(_chance.choices(string.ascii_lowercase, k=_chance.randint(3, 9)))
