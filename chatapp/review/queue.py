"""Reports and incomplete answers, and what reviewers decide about them."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from chatapp import limits
from chatapp.chat.models import Case, CaseState
from chatapp.review import access
from chatapp.review.forms import MarkForm, QueueForm, answer_named
from chatapp.review.models import Route
from chatapp.review.questions import questions_of
from chatapp.web.exports import csv_download
from chatapp.web.forms import first_error
from streaming.structured.tables import Table

_CASES_PER_QUERY = 500  # SQLite limits the ids in a query


@require_http_methods(["GET", "HEAD", "POST"])
def queue(request: HttpRequest) -> HttpResponse:
    if request.method == "POST" and mark(request):
        return redirect(request.get_full_path())
    if wanted := request.GET.get("find"):
        if answer_id := answer_named(wanted):
            return redirect("review:answer", answer_id)
        messages.warning(request, _("No answer has that reference or request id."))

    form = QueueForm(request.GET)
    pages = Paginator(form.cases().values_list("pk"), limits.REVIEWED_PER_PAGE)
    page = pages.get_page(request.GET.get("page"))
    cases = _load(form.cases().filter(pk__in=[pk for (pk,) in page]))
    questions = _read_questions(request, cases)
    return access.admin_page(
        request,
        "review/queue.html",
        _("Queue"),
        form=form,
        page=page,
        rows=[(case, questions.get(case.pk)) for case in cases],
        ticked=request.POST.getlist("case"),
    )


def mark(request: HttpRequest) -> bool:
    """Set the posted cases' state, and say how it went."""
    form = MarkForm(request.POST)
    with transaction.atomic():
        if not form.is_valid():
            messages.error(request, first_error(form))
            return False
        cases, state = form.cleaned_data["case"], CaseState(form.cleaned_data["state"])
        for case in cases:
            _decide(case, state, request.user.get_username(), form.cleaned_data["note"])
    done = {"state": state.label, "count": len(cases)}
    messages.success(request, _("Marked as “%(state)s”: %(count)d.") % done)
    return True


def _decide(case: Case, state: CaseState, author: str, text: str) -> None:
    """Repeating the decision that stands adds no second note."""
    decision = {"author": author, "state": state, "text": text}
    if case.state != state or case.notes.values(*decision).last() != decision:
        case.state = state
        case.save(update_fields=["state"])
        case.notes.create(**decision)


@require_safe
def export(request: HttpRequest) -> HttpResponse:
    form = QueueForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(first_error(form), content_type="text/plain")
    if form.cases().count() > limits.EXPORTED_ROWS:
        messages.error(request, too_many_rows())
        return redirect("review:queue")
    cases = _load(form.cases())
    # A report's note is the only text of a user's that the file holds.
    reported = (case.conversation for case in cases if case.reports.all())
    access.record(request, reported, Route.EXPORT)
    columns = ["reference", "opened_at", "state", "user", "model", "status", "reason"]
    rows = [_csv_row(case) for case in cases]
    return csv_download("queue", Table([*columns, "reported_at", "report"], rows))


def _csv_row(case: Case) -> dict[str, object]:
    return vars(case) | {
        "reference": str(case),
        "user": case.conversation.owner.username,
        "report": "\n\n".join(report.note for report in case.reports.all()),
    }


def too_many_rows() -> str:
    advice = _("A file holds up to {:,} rows. Narrow the filter.")
    return advice.format(limits.EXPORTED_ROWS)


def _load(cases: QuerySet[Case]) -> list[Case]:
    """With their owners' names and their reports."""
    own = [field.name for field in Case._meta.fields]
    cases = cases.select_related("conversation__owner").prefetch_related("reports")
    needed = cases.only(*own, "conversation__owner__username")
    return list(needed.iterator(_CASES_PER_QUERY))


def _read_questions(request: HttpRequest, cases: list[Case]) -> dict[int, str]:
    """Of the chats in scope. Every reported chat is, so its notes are on record too."""
    chats = access.readable_among(case.conversation for case in cases)
    access.record(request, chats, Route.QUEUE)
    return questions_of([case.pk for case in cases if case.conversation in chats])
