"""Outcomes, waits, tokens and cost: each a table, with the charts that it draws."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from chatapp.accounts.models import User
from chatapp.catalog.menu import IMPORTED
from chatapp.chat.models import Message, Rating, Status
from chatapp.review import access, totals
from chatapp.review.charts import Chart, chart
from chatapp.review.forms import DashboardForm
from chatapp.review.totals import NANO, WAITS_MS, Figures
from chatapp.review.wording import describe_reason
from chatapp.web.exports import csv_download
from chatapp.web.forms import first_error
from streaming.structured.tables import Table

_OUTCOMES = {s.value: s.label for s in Status if s != Status.STREAMING}
_ANSWERS = {"answers": gettext_lazy("Answers")}
_TOKENS = {
    "input_tokens": gettext_lazy("Input tokens"),
    "output_tokens": gettext_lazy("Output tokens"),
}
_COST = {"cost": gettext_lazy("Cost")}
_ESTIMATED = {"estimated": gettext_lazy("Estimated answers")}
_UNPRICED = {"unpriced": gettext_lazy("Unpriced answers")}
_USAGE = _ANSWERS | _OUTCOMES | _TOKENS | _COST | _ESTIMATED | _UNPRICED


class Section(NamedTuple):
    name: str  # also of its first column
    title: str
    columns: dict[str, Any]
    rows: list[dict[str, Any]]
    charts: list[Chart]

    @property
    def cells(self) -> list[tuple[str, list[Any]]]:
        return [(row["label"], _shown(row, self.columns)) for row in self.rows]

    @property
    def headings(self) -> list[str]:
        return [_with_unit(name, label) for name, label in self.columns.items()]


def _with_unit(name: str, label: Any) -> str:
    return f"{label} ({settings.CURRENCY})" if name == "cost" else str(label)


def _shown(row: dict[str, Any], columns: Iterable[str]) -> list[Any]:
    """A cost of which nothing is known is None, and is shown as unpriced."""
    is_unpriced = row.get("unpriced") and not row["cost"]
    return [None if name == "cost" and is_unpriced else row[name] for name in columns]


@require_safe
def dashboard(request: HttpRequest) -> HttpResponse:
    form = DashboardForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        context["sections"] = by_day, *_others = _sections(form.days)
        total = {name: sum(row[name] for row in by_day.rows) for name in _USAGE}
        context["headlines"] = zip(by_day.headings, _shown(total, _USAGE), strict=True)
    title = _("Dashboard")
    return access.admin_page(request, "review/dashboard.html", title, **context)


@require_safe
def export(request: HttpRequest, name: str) -> HttpResponse:
    form = DashboardForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(first_error(form), content_type="text/plain")
    for section in _sections(form.days):
        if section.name == name:
            table = Table([name, *section.columns], section.rows)
            return csv_download(f"{name}-{form.days[0]}-{form.days[-1]}", table)
    raise Http404


def _sections(days: Sequence[date]) -> list[Section]:
    summed = totals.over(days)
    by_day = [(str(day), summed["day"][str(day)]) for day in days]
    waits = [(band, summed["wait"][str(n)]) for n, band in enumerate(_bands())]
    spending = {_("Tokens"): _TOKENS, _with_unit("cost", _("Cost")): _COST}
    summed["outcome"].pop(f"{Status.STREAMING} ", None)  # those have none yet
    ratings = dict(Rating.choices)
    return [
        _section(
            "day", _("By day"), by_day, _USAGE, {_("Answers"): _OUTCOMES} | spending
        ),
        _section(
            "outcome",
            _("Outcome and reason"),
            _largest_first(summed["outcome"], "answers"),
            _ANSWERS | _OUTCOMES,
            {_("Answers"): _OUTCOMES},
        ),
        _section(
            "wait",
            _("Time to the first token"),
            waits,
            _ANSWERS,
            {_("Answers"): _ANSWERS},
        ),
        _section(
            "model", _("By model"), _largest_first(summed["model"]), _USAGE, spending
        ),
        _section(
            "user",
            _("By user"),
            _largest_first(_named(summed["user"])),
            _USAGE,
            spending,
        ),
        _section(
            "ratings", _("Ratings"), _ratings(days), ratings, {_("Answers"): ratings}
        ),
    ]


def _section(
    name: str,
    title: str,
    figures: Iterable[tuple[str, Figures]],
    columns: dict[str, Any],
    charts: dict[str, dict[str, Any]],
) -> Section:
    rows: list[dict[str, Any]] = [
        {column: its[column] for column in columns}
        | {name: key.strip(), "cost": Decimal(its["cost"]) / NANO}
        | {"label": _describe_outcome(key) if name == "outcome" else key}
        for key, its in figures
    ]
    drawn = [
        chart(caption, rows, "label", series) for caption, series in charts.items()
    ]
    return Section(name, title, columns, rows, drawn)


def _describe_outcome(key: str) -> str:
    """For the page. An export keeps the codes."""
    status, _space, reason = key.partition(" ")
    return describe_reason(reason) if reason else str(_OUTCOMES.get(status, status))


def _largest_first(values: dict[str, Figures], *by: str) -> list[tuple[str, Figures]]:
    by = by or ("cost", *_TOKENS)
    return sorted(values.items(), key=lambda item: [-item[1][name] for name in by])


def _named(by_user_id: dict[str, Figures]) -> dict[str, Figures]:
    names = {str(id_): name for id_, name in User.objects.values_list("id", "username")}
    named: dict[str, Figures] = defaultdict(Counter)
    for user_id, figures in by_user_id.items():
        named[names.get(user_id) or _("(deleted accounts)")].update(figures)
    return named


def _bands() -> list[str]:
    ends = [f"{ms / 1000:g}" for ms in (0, *WAITS_MS)]
    return [*(f"{low}–{high} s" for low, high in pairwise(ends)), f"≥ {ends[-1]} s"]


def _ratings(days: Sequence[date]) -> list[tuple[str, Figures]]:
    """By model. They are kept with the answers, so a deleted chat's are gone."""
    rated = Message.objects.filter(
        rating__gt="", created_at__range=totals.span(days[0], days[-1])
    ).exclude(model__startswith=f"{IMPORTED}:")
    by_model: dict[str, Figures] = defaultdict(Counter)
    for model, rating, count in rated.values_list("model", "rating").annotate(
        n=Count("*")
    ):
        by_model[model][rating] = count
    return sorted(by_model.items())
