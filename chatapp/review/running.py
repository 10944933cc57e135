"""The answers that are running now, in any process."""

import logging

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST, require_safe

from chatapp import limits
from chatapp.chat.models import Message, Role, Status, reference
from chatapp.review import access
from chatapp.review.access import READ_CHATS
from chatapp.review.models import Route
from chatapp.web.answers import follow, stop_turn
from streaming.reasons import Reason

logger = logging.getLogger(__name__)

_ANSWERS = Message.objects.filter(role=Role.ASSISTANT).select_related(
    "conversation__owner"
)


@require_safe
def running(request: HttpRequest) -> HttpResponse:
    # Sorted here: asked to, SQLite would read every message in the order of its ids.
    answers = sorted(_ANSWERS.filter(status=Status.STREAMING), key=lambda a: a.id)
    rows = [(answer, access.may_read(answer.conversation)) for answer in answers]
    title = _("Running answers")
    return access.admin_page(request, "review/running.html", title, rows=rows)


@require_GET
def watch(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = get_object_or_404(_ANSWERS.defer("parts"), id=answer_id)
    access.read(request, answer.conversation, Route.STREAM)
    return follow(request, answer, limits.WATCHER_CHECK_SECONDS, READ_CHATS)


@require_POST
def stop(request: HttpRequest, answer_id: int) -> HttpResponse:
    if _ANSWERS.filter(id=answer_id).exists():  # its chat may have been deleted since
        facts = {"reference": reference(answer_id), "user_id": request.user.pk}
        logger.info("a reviewer pressed Stop", extra=facts)
        if delay := stop_turn(request, answer_id, Reason.ADMIN_CANCEL):
            return delay
    messages.success(request, _("%s is no longer running.") % reference(answer_id))
    return redirect("review:running")
