"""The geometry of stacked bars, for a template to draw as SVG."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

Number = int | Decimal


class Segment(NamedTuple):
    series: str
    start: str  # in hundredths of the longest bar
    size: str


class Bar(NamedTuple):
    label: str
    total: Number | None  # None for a cost of which nothing is known
    segments: list[Segment]


class Chart(NamedTuple):
    title: str
    series: dict[str, Any]  # their labels, by name
    bars: list[Bar]
    longest: Number

    @property
    def is_unpriced(self) -> bool:
        return any(bar.total is None for bar in self.bars)


def chart(
    title: str, rows: Sequence[dict[str, Any]], label: str, series: dict[str, Any]
) -> Chart:
    totals = [sum(row[name] for name in series) for row in rows]
    longest = max(totals, default=0)
    bars = []
    for row, total in zip(rows, totals, strict=True):
        start, segments = 0.0, []
        for name in filter(row.get, series):
            size = float(100 * row[name] / longest)
            segments.append(Segment(name, f"{start:.2f}", f"{size:.2f}"))
            start += size
        is_unpriced = "cost" in series and row.get("unpriced") and not total
        bars.append(Bar(row[label], None if is_unpriced else total, segments))
    return Chart(title, series, bars, longest)
