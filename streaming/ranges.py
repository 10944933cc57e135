"""Sets of numbers, such as pages, in the short form "1–3, 7"."""

from collections.abc import Iterable, Sequence

Ranges = Sequence[Sequence[int]]  # each is its first number and its last


def of(numbers: Iterable[int]) -> Ranges:
    found: list[list[int]] = []
    for number in sorted(set(numbers)):
        if found and found[-1][1] == number - 1:
            found[-1][1] = number
        else:
            found.append([number, number])
    return found


def numbers(ranges: Ranges) -> set[int]:
    return {number for first, last in ranges for number in range(first, last + 1)}


def union(one: Ranges, other: Ranges) -> Ranges:
    return of(numbers(one) | numbers(other))


def common(one: Ranges, other: Ranges) -> Ranges:
    return of(numbers(one) & numbers(other))


def written(ranges: Ranges) -> str:
    return ", ".join(
        f"{first}–{last}" if first < last else str(first) for first, last in ranges
    )
