"""What can be looked at and never changed: usage, and the access log."""

from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from chatapp import limits
from chatapp.chat.models import reference
from chatapp.review.models import Read
from chatapp.review.queue import too_many_rows
from chatapp.review.wording import describe_reason
from chatapp.spending.models import UNPRICED, UsageRecord
from chatapp.web.exports import csv_download
from chatapp.web.tags import money
from streaming.structured.tables import Table


def _with_zone(moment: datetime | None) -> str:
    if moment is None:
        return "-"
    return formats.date_format(timezone.localtime(moment), "Y-m-d H:i T")


class ReadOnly(admin.ModelAdmin):  # type: ignore[type-arg]
    actions = ["export"]
    ordering = ["-id"]
    show_full_result_count = False
    exported: list[str]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.action(description=_("Export as CSV"), permissions=["view"])
    def export(self, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponse | None:
        if rows.count() > limits.EXPORTED_ROWS:
            messages.error(request, too_many_rows())
            return None
        columns = [name.partition("__")[0] for name in self.exported]
        values = rows.values_list(*self.exported)
        table = Table(columns, [dict(zip(columns, v, strict=True)) for v in values])
        return csv_download(str(self.opts.model_name), table)


@admin.register(UsageRecord)
class Usage(ReadOnly):
    list_display = [
        *("started", "answer", "user", "model"),
        *("input_tokens", "output_tokens", "spent"),
    ]
    list_filter = ["started_at", "status", "is_estimated", "is_tool_round", "user"]
    list_select_related = ["user"]
    exported = [
        *("started_at", "answer_id", "user__username", "model", "status", "reason"),
        *("is_tool_round", "first_token_ms", "input_tokens", "output_tokens"),
        *("is_estimated", "cost", "request_id", "is_title"),
        *("cached_tokens", "cache_write_tokens", "reasoning_tokens", "unpriced"),
        "api_key__name",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[UsageRecord]:
        records: QuerySet[UsageRecord] = super().get_queryset(request)
        return records.annotate(unpriced=UNPRICED)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        """Times name their zone. An unpriced answer's zeros would say it was free."""
        shown_as = {"started_at": "started", "asked_at": "asked", "ended_at": "ended"}
        shown_as |= {"reason": "why", "cost": "spent"}
        fields = [str(name) for name in super().get_fields(request, obj)]
        if obj and obj.is_unpriced:
            fields = [n for n in fields if not n.endswith(("_price", "held_cost"))]
        return [shown_as.get(name, name) for name in fields]

    @admin.display(description=_("started"), ordering="started_at")
    def started(self, record: UsageRecord) -> str:
        return _with_zone(record.started_at)

    @admin.display(description=_("model asked"))
    def asked(self, record: UsageRecord) -> str:
        return _with_zone(record.asked_at)

    @admin.display(description=_("ended"))
    def ended(self, record: UsageRecord) -> str:
        return _with_zone(record.ended_at)

    @admin.display(description=_("Answer"))
    def answer(self, record: UsageRecord) -> str:
        if record.answer_id:
            return reference(record.answer_id)
        return str(_("Title") if record.is_title else _("Test"))

    @admin.display(description=_("cost"), ordering="cost")
    def spent(self, record: UsageRecord) -> str:
        if record.is_unpriced:
            return money(None)
        return f"≈{money(record.cost)}" if record.is_estimated else money(record.cost)

    @admin.display(description=_("reason"))
    def why(self, record: UsageRecord) -> str:
        return describe_reason(record.reason) or "-"


@admin.register(Read)
class AccessLog(ReadOnly):
    exported = ["at", "reader", "route", "owner", "conversation_id", "query"]
    list_display = ["time", "reader", "route", "owner", "chat", "query"]
    list_filter = ["at", "route", "reader"]
    search_fields = ["=reader", "=owner", "conversation_id"]

    @admin.display(description=_("time"), ordering="at")
    def time(self, read: Read) -> str:
        return _with_zone(read.at)

    @admin.display(description=_("chat"))
    def chat(self, read: Read) -> str:
        """Enough of its id to search for."""
        return str(read.conversation_id or "")[:8]
