"""Reports and incomplete answers, and what reviewers decide about them."""

from collections.abc import Iterable

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from chatapp.chat.models import Case, CaseState
from chatapp.review import access
from chatapp.review.forms import MarkForm, QueueForm, answer_named
from chatapp.review.models import Note, Route
from chatapp.web.exports import csv_download
from chatapp.web.forms import first_error
from streaming import limits
from streaming.structured.tables import Table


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
    cases = _with_owners(form.cases().filter(pk__in=[pk for (pk,) in page]))
    _record_reports(request, cases, Route.QUEUE)
    return access.admin_page(
        request,
        "review/queue.html",
        _("Queue"),
        form=form,
        page=page,
        cases=cases,
        ticked=request.POST.getlist("case"),
    )


def mark(request: HttpRequest) -> bool:
    """Set the posted cases' state, and say how it went."""
    form = MarkForm(request.POST)
    if not form.is_valid():
        messages.error(request, first_error(form))
        return False
    state, text = CaseState(form.cleaned_data["state"]), form.cleaned_data["note"]
    cases, author = form.cleaned_data["case"], request.user.get_username()
    with transaction.atomic():
        cases.update(state=state)
        Note.objects.bulk_create(
            Note(case=case, author=author, state=state, text=text)
            for case in cases.all()
        )
    done = {"state": state.label, "count": len(cases)}
    messages.success(request, _("Marked as “%(state)s”: %(count)d.") % done)
    return True


@require_safe
def export(request: HttpRequest) -> HttpResponse:
    form = QueueForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(first_error(form), content_type="text/plain")
    if form.cases().count() > limits.EXPORTED_ROWS:
        messages.error(request, too_many_rows())
        return redirect("review:queue")
    cases = _with_owners(form.cases())
    _record_reports(request, cases, Route.EXPORT)
    columns = ["reference", "opened_at", "state", "user", "model", "status", "reason"]
    rows = [
        vars(case) | {"reference": str(case), "user": case.conversation.owner.username}
        for case in cases
    ]
    return csv_download("queue", Table([*columns, "reported_at", "report"], rows))


def too_many_rows() -> str:
    advice = _("A file holds up to {:,} rows. Narrow the filter.")
    return advice.format(limits.EXPORTED_ROWS)


def _with_owners(cases: QuerySet[Case]) -> list[Case]:
    own = [field.name for field in Case._meta.fields]
    chats = cases.select_related("conversation__owner")
    return list(chats.only(*own, "conversation__owner__username"))


def _record_reports(request: HttpRequest, cases: Iterable[Case], route: Route) -> None:
    """A report's note is the only text of a user's that the queue holds."""
    access.record(request, (c.conversation for c in cases if c.reported_at), route)
