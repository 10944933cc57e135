"""The cost of unescaping, and of previewing JSON: python -m bench.parts"""

import json
import time
from collections.abc import Callable
from itertools import pairwise

from bench.flicker import cut_points
from bench.paced_model import real_answers
from streaming.answer_view import AnswerView
from streaming.deltas import Data, Text
from streaming.escapes import Unescaper

FRAME_CHARS = 20


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    started = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - started) / repeats


def unescaping() -> float:
    text = json.dumps("\n".join(real_answers()))[1:100_001]
    pieces = [Text(text[a:b]) for a, b in pairwise([0, *cut_points(text, 1)])]
    return cpu_seconds(lambda: list(map(Unescaper().feed, pieces)), 10)


def previewing(size: int, repeats: int) -> float:
    rows = [
        {"id": n, "name": f"Item {n}", "tags": ["a", "b"]} for n in range(size // 40)
    ]
    text = json.dumps(rows)[:size]

    def stream() -> None:
        view = AnswerView()
        for at in range(0, size, FRAME_CHARS):
            old, view = view, view.extend([Data(text[at : at + FRAME_CHARS])], at + 1)
            view.patch_from(old)

    return cpu_seconds(stream, repeats)


if __name__ == "__main__":
    print(f"Unescaping 100 KB in pieces of 3 to 6: {unescaping() * 1000:.0f} ms")
    small, large = previewing(20_000, 3), previewing(200_000, 1)
    print(f"Previewing 20 KB: {small:.2f} s")
    print(f"Previewing 200 KB: {large:.2f} s, {large / small:.1f} times as much")
