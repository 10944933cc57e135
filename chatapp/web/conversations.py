"""Opening a conversation, and sending to it."""

from functools import partial
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from chatapp.chat import turns
from chatapp.chat.models import Conversation
from chatapp.live.runtime import NoRoomError
from chatapp.live.starting import start_answer
from chatapp.web import page, wording
from chatapp.web.access import own_conversation, user_of
from chatapp.web.forms import SendForm, first_error


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def chat(request: HttpRequest, conversation_id: UUID | None = None) -> HttpResponse:
    conversation = (
        own_conversation(request, conversation_id) if conversation_id else None
    )
    if request.method == "POST":
        return _send(request, conversation)
    try:
        at = int(request.GET["at"]) if "at" in request.GET else None
    except ValueError:
        raise Http404 from None
    return page.show(request, conversation, at=at)


def _send(request: HttpRequest, conversation: Conversation | None) -> HttpResponse:
    form = SendForm(request.POST, conversation=conversation)
    valid, parent = form.is_valid(), form.cleaned_data.get("parent")
    refuse = partial(page.show, request, conversation, at=parent and parent.id)
    if not valid:
        return refuse(error=first_error(form), status=400)

    user, text = user_of(request), form.cleaned_data["content"]
    key = form.key(user.id, parent and parent.id, text)
    try:
        answer = start_answer(
            form.cleaned_data["model"], key, partial(turns.ask, user, parent, text)
        )
    except NoRoomError:
        return refuse(error=str(wording.NO_ROOM), status=503)
    return redirect(answer.conversation)


@require_safe
@never_cache
def local_model(request: HttpRequest) -> HttpResponse:
    return render(request, "chat/local_model.html", page.model_advice())
