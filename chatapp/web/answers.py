"""Following, stopping and retrying an answer."""

from collections.abc import AsyncGenerator
from functools import partial

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from chatapp.chat import turns
from chatapp.chat.ending import end_answer
from chatapp.live.handoff import hand_off
from chatapp.live.reader import Reader
from chatapp.live.runtime import NoRoomError
from chatapp.live.starting import start_answer
from chatapp.web import page, wording
from chatapp.web.access import own_answer
from chatapp.web.forms import AnswerForm, StreamForm, first_error
from streaming.envelope import Envelope
from streaming.limits import PROTOCOL_VERSION
from streaming.markdown import RENDERER_VERSION
from streaming.reasons import Reason


@require_GET
def stream(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = own_answer(request, answer_id)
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
    reader = Reader(answer.id, cursor, request.session.session_key or "")
    return hand_off(request, reader.records())


@require_POST
def stop(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = own_answer(request, answer_id)
    end_answer(answer.id, Reason.USER_CANCEL)
    if not request.accepts("text/html"):
        return HttpResponse(status=204)  # the stream brings the news
    return redirect(f"{answer.conversation.get_absolute_url()}?at={answer.id}")


@require_POST
def retry(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = own_answer(request, answer_id)
    form = AnswerForm(request.POST, usual_model=answer.model)
    refuse = partial(page.show, request, answer.conversation, at=answer.id)
    if not form.is_valid():
        return refuse(error=first_error(form), status=400)
    try:
        start_answer(
            form.cleaned_data["model"],
            form.key(answer.id),
            partial(turns.ask_again, answer),
        )
    except NoRoomError:
        return refuse(error=str(wording.NO_ROOM), status=503)
    return redirect(answer.conversation)


async def _only(envelope: Envelope) -> AsyncGenerator[bytes, None]:
    yield envelope.encode()
