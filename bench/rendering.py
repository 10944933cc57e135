"""How much streamed markdown flickers, and what it costs.

python -m bench.rendering                  every figure
python -m bench.rendering flicker --show   the frames that went wrong, too
"""

import argparse
import gc
import json
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count, cycle, pairwise
from math import ceil
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from bench import flicker
from bench.paced_model import ANSWERS, real_answers
from streaming.markdown import View, diff, render

FRAME_CHARS = 20
OPENING_ROUNDS = 5
FULL_RENDER_SAMPLES = 50  # rendering all 5,000 frames afresh would take minutes

# Texts that no model means, and on which parsers are known to turn quadratic.
HOSTILE = {
    "open brackets": "[",
    "uneven brackets": "[a[b]",
    "open links": "[a](",
    "open images": "![a",
    "open emphasis": "*a ",
    "mixed emphasis": "*a_ ",
    "stars": "*",
    "backticks": "` `` ``` ",
    "dollars": "$a ",
    "open formulas": "\\( ",
    "open display formulas": "$$\na\n\n",
    "angle brackets": "<a ",
    "entities": "&a",
    "one word": "a",
    "addresses": "a@",
    "one link": "http://a.b/",
    "spaces": " ",
    "blank lines": "\n",
    "short lines": "a\n",
    "quotes": ">",
    "nested lists": "- ",
    "empty items": "-\n",
    "pipes": "|",
    "pipe lines": "|a\n",
    "definitions": "[a]: b\n",
    "footnotes": "[^1]: a\n",
    "sources": "[1]: http://a.b [1]\n",
    "labels in a row": "[ab][cd]",
    "open tags": "<sub>a",
    "open details": "<details><summary>a</summary>\n",
    "details with no summary": "<details>\n",
    "open boxes": "\\boxed{ ",
    "open environments": "\\begin{cases} a ",
    "open text in math": "$\\text{a ",
    "paths": "C:\\a b",
    "two directions": "- אב abcd\n- ab אבגד\n",
}
# The same, after a first line that opens a block.
HOSTILE_INSIDE = {
    "one line of code": ("```python\n", "x = 1; "),
    "one formula": ("$$\n", "(x_[ "),
    "blank lines of code": ("```\na\n", "\n"),
    "inner fences": ("```markdown\n", "```sh\na\n"),
    "one details": ("<details><summary>a</summary>\n", "some words\n\n"),
    "one heading": ("# ", "word "),
    "one cell": ("|a|\n|-|\n|", "word "),
    "blank lines in a list": ("- a\n", " \n"),
}


class Cost(NamedTuple):
    seconds: float
    sent: int  # bytes


def report_flicker(answers: Sequence[str], show: bool) -> None:
    verdicts: list[flicker.Verdict] = []
    equal = 0
    for seed, text in enumerate(answers):
        final = render(text)
        cuts = flicker.cut_points(text, seed)
        view, frames = View(), []
        for start, end in pairwise([0, *cuts]):
            view = view.extend(text[start:end])
            frames.append(view.html)
        equal += view.end(complete=True).html == final
        judged = flicker.measure(frames, final, flicker.due_counts(text, final, cuts))
        verdicts += judged
        for cut, verdict in zip(cuts, judged, strict=True):
            if show and (fault := _fault(verdict)):
                print(f"{fault:8} {seed:3} {text[:cut][-60:]!r} | {text[cut:][:20]!r}")

    score = flicker.score(verdicts)
    print(f"\n{len(answers)} answers, {score.frames:,} frames of 3 to 6 characters")
    for name, faults, target in [
        ("Bad", score.bad, "0.05%"),
        ("Restyled", score.restyled, "0.1%"),
        ("Phantom", score.phantom, "0.1%"),
    ]:
        _row(f"{name} frames", f"{faults / score.frames:.3%} ({faults})", target)
    lag = f"{score.mean_lag:.2f} (99%: {score.p99_lag}, most: {score.max_lag})"
    _row("Mean lag, characters", lag, "2")
    _row("Last frame equals the render", f"{equal} of {len(answers)}")


def report_growth(answers: Sequence[str]) -> None:
    print(f"\n200 KB against 20 KB, at {FRAME_CHARS} characters a frame")
    for name, pieces in _shapes(answers).items():
        small, large = _compare(_take(pieces(), 20_000), _take(pieces(), 200_000))
        times = f"{small.seconds:.2f} s, {large.seconds:.2f} s"
        _row(f"{name}, CPU", f"{large.seconds / small.seconds:.1f}x ({times})", "12x")
        sizes = f"{small.sent:,}, {large.sent:,}"
        _row(f"{name}, bytes", f"{large.sent / small.sent:.1f}x ({sizes})", "12x")


def report_opening(answers: Sequence[str]) -> None:
    print("\nRendering 200 KB at once, against 20 KB")
    shapes = _shapes(answers)
    for name, pieces in shapes.items():
        short, long = _take(pieces(), 20_000), _take(pieces(), 200_000)
        # In turns, to meet the same noise. The first round loads libraries.
        rounds = [(_open(short), _open(long)) for _ in range(OPENING_ROUNDS + 1)]
        small, large = map(median, zip(*rounds[1:], strict=True))
        _row(name, f"{large / small:.1f}x ({small:.2f} s, {large:.2f} s)", "12x")
    _row("A fence of 490 KB", f"{_open(_take(shapes['One fence'](), 490_000)):.2f} s")


def report_patches(answers: Sequence[str]) -> None:
    for text in answers:  # loads the lexers
        render(text)
    seconds = sum(_stream(text).seconds for text in answers)
    frames = sum(ceil(len(text) / FRAME_CHARS) + 1 for text in answers)
    print(f"\n{len(answers)} answers, at {FRAME_CHARS} characters a frame")
    _row("CPU for a patch", f"{seconds / frames * 1e6:.0f} µs")


def report_saving(answers: Sequence[str]) -> None:
    text = _take(_shapes(answers)["Mixed text"](), 100_000)
    streamed = _stream(text).seconds
    step = len(text) // FULL_RENDER_SAMPLES
    started = time.process_time()
    for number in range(FULL_RENDER_SAMPLES):
        render(text[: number * step + step // 2], partial=True)
    each = (time.process_time() - started) / FULL_RENDER_SAMPLES
    afresh = each * len(text) / FRAME_CHARS
    print(f"\n100 KB of mixed text, at {FRAME_CHARS} characters a frame")
    _row("Patches", f"{streamed:.2f} s")
    _row("Everything each frame", f"{afresh:.0f} s (from {FULL_RENDER_SAMPLES} frames)")
    _row("Share", f"1/{afresh / streamed:.0f}", "1/100")


def report_hostile() -> None:
    print("\nHostile text, CPU for 10 KB and 40 KB (4x is linear, 16x quadratic)")
    shapes = {name: ("", unit) for name, unit in HOSTILE.items()} | HOSTILE_INSIDE
    for name, (opening, unit) in shapes.items():
        texts = [opening + unit * (kb * 1000 // len(unit)) for kb in (10, 40)]
        small, large = (_stream(text).seconds for text in texts)
        whole = _open(texts[1])
        times = f"{small:.2f} s, {large:.2f} s; at once {whole:.2f} s"
        _row(name, f"{large / small:.1f}x ({times})")


def _shapes(answers: Sequence[str]) -> dict[str, Callable[[], Iterator[str]]]:
    """Endless texts. Each is as hard at its start as later, so that sizes compare."""
    # A spread of the answers that fills 20 KB, which larger sizes repeat.
    mixed = _take((f"{text}\n\n" for text in answers[::7]), 20_000, whole=True)

    def repeat(opening: str, unit: str) -> Callable[[], Iterator[str]]:
        def pieces() -> Iterator[str]:
            yield opening
            # Numbered, so that no cache has seen a piece before.
            yield from (unit.format(n=n) for n in count(10_000))

        return pieces

    return {
        "Mixed text": lambda: cycle([mixed]),
        "One fence": repeat(
            "```python\n", 'def step_{n}(x):  # next\n    return f"{{x}}" * {n}\n\n'
        ),
        "One list": repeat("", "- **Item {n}**: some words with `code` in them\n"),
        "One table": repeat(
            "| Name | Size | Note |\n|:--|--:|---|\n", "| row {n} | {n} | **so** so |\n"
        ),
        "One paragraph": repeat(
            "", "Sentence {n} has **bold** words, `code` and a good many plain ones. "
        ),
    }


def _take(pieces: Iterator[str], size: int, *, whole: bool = False) -> str:
    """The first `size` bytes, or with `whole`, the pieces that fit in them."""
    taken = b""
    for piece in pieces:
        if whole and len(taken) + len(piece.encode()) > size:
            continue
        taken += piece.encode()
        if len(taken) >= size:
            break
    return taken[:size].decode(errors="ignore")


def _stream(text: str) -> Cost:
    """What the server spends on one reader, the end included."""
    gc.collect()
    view, sent, started = View(), 0, time.process_time()
    for start in [*range(0, len(text), FRAME_CHARS), len(text)]:
        more = text[start : start + FRAME_CHARS]
        old, view = view, view.extend(more) if more else view.end(complete=True)
        ops = json.dumps(diff(old, view), ensure_ascii=False, separators=(",", ":"))
        sent += len(ops.encode())
    return Cost(time.process_time() - started, sent)


def _open(text: str) -> float:
    gc.collect()
    started = time.process_time()
    render(text)
    return time.process_time() - started


def _compare(short: str, long: str) -> tuple[Cost, Cost]:
    """The short text runs before and after the long one, to meet the same noise."""
    before = [_stream(short) for _ in range(3)]
    large = _stream(long)
    small = before + [_stream(short) for _ in range(3)]
    return Cost(fmean(run.seconds for run in small), small[0].sent), large


def _fault(verdict: flicker.Verdict) -> str | None:
    names = ("bad", "restyled", "phantom")
    return next((name for name in names if getattr(verdict, name)), None)


def _row(name: str, figure: str, target: str = "") -> None:
    note = f"at most {target}" if target else ""
    print(f"  {name:30}{figure:36}{note}".rstrip(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    names = ["flicker", "patches", "opening", "growth", "saving", "hostile"]
    parser.add_argument("only", nargs="?", choices=names)
    parser.add_argument(
        "--answers", type=Path, default=ANSWERS, help='one {"text": ...} a line'
    )
    parser.add_argument("--show", action="store_true", help="list faulty frames")
    options = parser.parse_args()
    if not options.answers.is_file():
        parser.error(f"{options.answers} is missing. Name a file with --answers.")
    answers = real_answers(options.answers)

    reports = {
        "flicker": lambda: report_flicker(answers, options.show),
        "patches": lambda: report_patches(answers),
        "opening": lambda: report_opening(answers),
        "growth": lambda: report_growth(answers),
        "saving": lambda: report_saving(answers),
        "hostile": report_hostile,
    }
    for name, report in reports.items():
        if options.only in (None, name):
            report()


if __name__ == "__main__":
    main()
