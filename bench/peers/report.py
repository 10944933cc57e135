"""The table of medians, ratios and targets."""

import math
import os
import platform
import re
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

Figures = dict[str, float]


@dataclass(frozen=True)
class Row:
    title: str
    unit: str = ""
    scale: float = 1
    ratio: float | None = None  # the most that ours may be, as a share of the peer's
    most: float | None = None  # or in itself


ROWS = {
    "server": Row("Server CPU", "s", ratio=0.45),
    "main_thread": Row("Main-thread CPU", "s", ratio=0.15),
    "long_tasks": Row("Long tasks", most=0),
    "last_token": Row("Last token to screen", "ms", 1000, ratio=0.5),
    "bytes": Row("Bytes to the browser", "KB", 1e-3, ratio=1),
    "bytes_but_assets": Row("  less assets loaded late", "KB", 1e-3),
    "cold_page": Row("Cold page", "KB", 1e-3, ratio=1 / 40),
    "start_up": Row("Start-up", "s", ratio=1 / 6),
    "memory": Row("Idle memory", "MB", 1e-6, ratio=1 / 6),
    "memory_later": Row("  after an answer", "MB", 1e-6, ratio=1 / 6),
    "behind": Row("100 KB: furthest behind", "ms", 1000, most=0.5),
}


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = info.exists() and re.search(r"model name\s*: (.*)", info.read_text())
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.processor()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    )


def table(name: str, ours: list[Figures], theirs: list[Figures]) -> str:
    lines = [("Median (range)", name, "Open WebUI", "Ratio", "Target")]
    for key, row in ROWS.items():
        we, they = ([run[key] for run in runs if key in run] for runs in (ours, theirs))
        if not we:
            continue
        ratio = median(we) / median(they) if they and row.most is None else None
        target = ""
        if row.most is not None:
            target = _verdict(median(we) * row.scale, row.most * row.scale)
        elif row.ratio and ratio is not None:
            target = _verdict(ratio, row.ratio)
        share = "" if ratio is None else f"{ratio:.3f}"
        lines.append((row.title, _cell(row, we), _cell(row, they), share, target))
    return "\n".join("{:26}{:28}{:32}{:7}{}".format(*line).rstrip() for line in lines)


def _verdict(value: float, most: float) -> str:
    return f"at most {most:.3g}: {'met' if value <= most else 'MISSED'}"


def _cell(row: Row, values: list[float]) -> str:
    if not values:
        return ""
    if math.isinf(median(values)):
        return "did not catch up"
    low, middle, high = (
        f"{pick(values) * row.scale:,.{2 if row.unit == 's' else 0}f}"
        for pick in (min, median, max)
    )
    return f"{middle} {row.unit}".strip() + (f" ({low} to {high})" * (low != high))
