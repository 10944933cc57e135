"""Following and stopping an answer."""

from collections.abc import AsyncGenerator

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from chatapp.accounts.sessions import SessionTicket
from chatapp.chat.ending import end_turn
from chatapp.chat.models import Message, Role
from chatapp.live.application import runtime_of
from chatapp.live.handoff import hand_off
from chatapp.live.reader import Ticket
from chatapp.web.access import own_message
from chatapp.web.errors import DATABASE_AWAY, error_page
from chatapp.web.forms import StreamForm
from streaming.envelope import Envelope
from streaming.limits import PROTOCOL_VERSION
from streaming.markdown import RENDERER_VERSION
from streaming.reasons import Reason


@require_GET
def stream(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = own_message(request, answer_id, Role.ASSISTANT)
    return follow(request, answer, settings.TUNING.session_check_seconds)


def follow(
    request: HttpRequest,
    answer: Message,
    check_seconds: float,
    permission: str | None = None,
) -> HttpResponse:
    """The stream ends once the session, or its user's permission, is gone."""
    ticket = SessionTicket(request.session.session_key or "", check_seconds, permission)
    return follow_with(request, answer, ticket)


def follow_with(request: HttpRequest, answer: Message, ticket: Ticket) -> HttpResponse:
    form = StreamForm(request.GET)
    if not form.is_valid():
        return HttpResponseBadRequest(
            "The cursor must be a whole number, as in the message's data-cursor.\n",
            content_type="text/plain",
        )
    cursor = form.cleaned_data["cursor"]
    for name, ours in ("protocol", PROTOCOL_VERSION), ("renderer", RENDERER_VERSION):
        if request.GET.get(name, str(ours)) != str(ours):
            reset = Envelope.reset(answer.id, cursor, f"{name}_changed")
            return hand_off(request, _only(reset))
    readers, owner_id = runtime_of(request).readers, answer.conversation.owner_id
    is_plain = form.cleaned_data["plain"]
    records = readers.records(answer.id, owner_id, cursor, ticket, is_plain=is_plain)
    return hand_off(request, records)


@require_POST
def stop(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = own_message(request, answer_id, Role.ASSISTANT)
    if delay := stop_turn(request, answer.id, Reason.USER_CANCEL):
        return delay
    if not request.accepts("text/html"):
        return HttpResponse(status=204)  # the stream brings the news
    return redirect(answer)


def stop_turn(
    request: HttpRequest, answer_id: int, reason: Reason
) -> HttpResponse | None:
    """Gives a page that says so, if the Stop has yet to be saved."""
    try:
        end_turn(answer_id, reason)
    except DATABASE_AWAY:
        runtime_of(request).keep_stop(answer_id, reason)
        advice = _("The answer will show as stopped as soon as that can be saved.")
        return error_page(503, _("Back shortly"), advice)
    return None


async def _only(envelope: Envelope) -> AsyncGenerator[bytes, None]:
    yield envelope.encode()
