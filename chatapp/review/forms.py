import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat.models import Case, CaseState, Status
from chatapp.review.wording import REASONS
from chatapp.spending.models import UsageRecord
from chatapp.web.forms import TypedText
from streaming.reasons import Reason

_ANY: list[tuple[str, Any]] = [("", _("Any"))]
_REFERENCE = re.compile(r"(?:HF\W?)?\s*([0-9]{1,15})\W?", re.IGNORECASE)


def _user_field() -> forms.ModelChoiceField:  # type: ignore[type-arg]
    users = User.objects.only("username").order_by("username")
    return forms.ModelChoiceField(
        users, label=_("User"), required=False, empty_label=_("Any")
    )


def _day_field(label: Any) -> forms.DateField:
    picker = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return forms.DateField(label=label, required=False, widget=picker)


def _in_words(field: Any, value: object) -> object:
    return dict(field.choices)[value] if isinstance(value, str) else str(value)


class PeriodForm(forms.Form):
    since = _day_field(_("From"))
    until = _day_field(_("To"))

    @property
    def chosen(self) -> list[tuple[Any, Any]]:
        """Each filter that is set, with its value in words, to show while folded."""
        if not self.is_valid():
            return []
        return [
            (field.label, _in_words(field, value))
            for name, field in self.fields.items()
            if (value := self.cleaned_data[name])
        ]

    def clean(self) -> None:
        days = [day for n in ("since", "until") if (day := self.cleaned_data.get(n))]
        if days != sorted(days):
            raise forms.ValidationError(gettext("The period ends before it starts."))
        if not all(2000 <= day.year < 3000 for day in days):
            raise forms.ValidationError(gettext("Check the year."))


class DashboardForm(PeriodForm):
    def __init__(self, query: Any) -> None:
        until = timezone.now().date()
        with suppress(ValueError):
            until = date.fromisoformat(query.get("until", ""))
        usual = {
            "since": date.fromordinal(max(1, until.toordinal() - 29)),
            "until": until,
        }
        super().__init__({name: query.get(name) or day for name, day in usual.items()})

    @property
    def days(self) -> list[date]:
        since, until = self.cleaned_data["since"], self.cleaned_data["until"]
        return [since + timedelta(days=n) for n in range((until - since).days + 1)]

    def clean(self) -> None:
        super().clean()
        if not self.errors and len(self.days) > limits.DASHBOARD_DAYS:
            raise forms.ValidationError(gettext("Choose a year or less."))


class QueueForm(PeriodForm):
    state = forms.ChoiceField(
        label=_("State"), choices=[*CaseState.choices, ("any", _("Any"))]
    )
    kind = forms.ChoiceField(
        label=_("Kind"),
        required=False,
        choices=[
            ("", _("Needing attention")),
            ("reported", _("Reported")),
            ("incomplete", _("Incomplete")),
            ("any", _("Any")),
        ],
    )
    status = forms.ChoiceField(
        label=_("Status"), required=False, choices=[*_ANY, *Status.choices]
    )
    reason = forms.ChoiceField(
        label=_("Reason"), required=False, choices=[*_ANY, *REASONS.items()]
    )
    model = forms.ChoiceField(label=_("Model"), required=False)
    user = _user_field()

    field_order = ["state", "kind", "status", "reason", "model", "user"]

    def __init__(self, query: Any) -> None:
        super().__init__({"state": CaseState.OPEN} | query.dict())
        used = Case.objects.order_by("model").values_list("model", flat=True).distinct()
        names = dict.fromkeys(filter(None, [*used, query.get("model")]))
        self.fields["model"].choices = _ANY + [(n, n) for n in names]  # type: ignore[attr-defined]

    @property
    def leaves_out_stops(self) -> bool:
        """Users press Stop all day, which would bury what needs a reviewer."""
        return not any(self.data.get(name) for name in ("kind", "status", "reason"))

    def cases(self) -> QuerySet[Case]:
        if not self.is_valid():
            return Case.objects.none()
        data = self.cleaned_data
        exact = {n: data[n] for n in ("status", "reason", "model") if data[n]}
        wanted = Q(**exact)
        if data["state"] != "any":
            wanted &= Q(state=data["state"])
        if data["kind"] == "reported":
            wanted &= Q(reported_at__isnull=False)
        elif data["kind"] == "incomplete":
            wanted &= ~Q(reason="")
        elif self.leaves_out_stops:
            wanted &= ~Q(reason=Reason.USER_CANCEL, reported_at=None)
        if data["user"]:
            wanted &= Q(owner=data["user"])
        if data["since"]:
            wanted &= Q(opened_at__gte=_local_start(data["since"]))
        if data["until"]:
            wanted &= Q(opened_at__lt=_local_start(data["until"] + timedelta(days=1)))
        return Case.objects.filter(wanted).order_by("-opened_at")


class MarkForm(forms.Form):
    """A decision on some cases. Validate it in the transaction that saves it.

    For each case, a page also sends `reports-<id>`: how many reports it showed.
    """

    case = forms.ModelMultipleChoiceField(
        # Locked, so that no report arrives between the check and the decision.
        Case.objects.select_for_update().order_by("pk"),
        error_messages={
            "required": _("Select some items first."),
            "invalid_choice": _(
                "One of these chats has been deleted. Reload the page."
            ),
        },
    )
    state = forms.ChoiceField(choices=CaseState)
    note = TypedText(required=False, max_length=limits.NOTE_CHARS)

    def clean(self) -> None:
        if self.errors or self.cleaned_data["state"] == CaseState.OPEN:
            return
        cases = self.cleaned_data["case"]
        if unread := [str(case) for case in cases if self._has_unread_report(case)]:
            warning = gettext(
                "Nothing was changed: a new report on %s came after you opened this "
                "page. Read it, and decide again."
            )
            raise forms.ValidationError(warning % ", ".join(unread))

    def _has_unread_report(self, case: Case) -> bool:
        shown = self.data.get(f"reports-{case.pk}")
        return shown is not None and shown != str(case.reports.count())


class ChatsForm(forms.Form):
    q = forms.CharField(label=_("Words"), required=False, max_length=limits.QUERY_CHARS)
    user = _user_field()


def answer_named(text: str) -> int | None:
    """By its reference, or by the provider's request id."""
    text = text.strip().replace("\0", "")
    records = UsageRecord.objects.exclude(answer_id=None)
    if match := _REFERENCE.fullmatch(text):
        records = records.filter(Q(answer_id=match[1]) | Q(request_id=text))
    else:
        records = records.filter(request_id=text)
    return records.values_list("answer_id", flat=True).first() if text else None


def _local_start(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min)).astimezone(UTC)
