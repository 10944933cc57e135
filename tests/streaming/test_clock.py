"""How long streams rest between reads, alone and in a crowd."""

from collections import Counter

import pytest

from streaming.clock import Clock
from tests.support.waiting import run


async def read_for(ticks, streams):
    """Gives the reads of each tick, by the streams' numbers."""
    clock, reads = Clock(10**9), []

    def rest(number):
        clock.call_in_turn(lambda: reads[-1].append(number))

    for number in range(streams):
        rest(number)
    for _ in range(ticks):
        reads.append([])
        clock._ring()
        for number in reads[-1]:
            rest(number)
    return reads


@pytest.mark.parametrize(
    ("streams", "rest", "at_once"),
    [(1, 2, 1), (72, 2, 36), (108, 3, 36), (144, 4, 36), (1000, 4, 250)],
)
def test_a_crowd_takes_equal_turns(streams, rest, at_once):
    reads = run(read_for(13, streams))[1:]
    assert max(map(len, reads)) == at_once
    counts = Counter(number for tick in reads for number in tick)
    assert counts == dict.fromkeys(range(streams), 12 // rest)
