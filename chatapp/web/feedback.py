"""Rating and reporting an answer."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chatapp.chat import cases
from chatapp.chat.models import Case, Message, Rating, Role
from chatapp.web.access import own_message
from chatapp.web.forms import ReportForm


@require_POST
def rate(request: HttpRequest, answer_id: int, rating: str) -> HttpResponse:
    answer = own_message(request, answer_id, Role.ASSISTANT)
    if rating not in (*Rating.values, "none"):
        raise Http404
    Message.objects.filter(id=answer.id).update(rating=rating.removeprefix("none"))
    if not request.accepts("text/html"):
        return HttpResponse(status=204)
    return redirect(answer)


@require_http_methods(["GET", "POST"])
@never_cache
def report(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = own_message(request, answer_id, Role.ASSISTANT)
    form = ReportForm(request.POST or None)
    if form.is_valid():
        try:
            cases.report(answer.id, form.cleaned_data["note"])
        except cases.TooManyReportsError:
            refusal = _("An answer can be reported up to %d times.")
            form.add_error("note", refusal % cases.REPORTS_PER_ANSWER)
        else:
            return redirect(answer)
    reported = Case.objects.filter(answer=answer).exclude(reported_at=None)
    context = {"answer": answer, "case": reported.first(), "form": form}
    status = 400 if form.is_bound else 200
    return render(request, "dialogs/report.html", context, status=status)
