"""Showing, editing and withdrawing the messages that wait in a chat."""

from typing import NamedTuple
from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chatapp import limits
from chatapp.catalog.menu import IMPORTED
from chatapp.chat import queue
from chatapp.chat.models import Conversation, QueuedMessage
from chatapp.live.queueing import OVER_LIMIT
from chatapp.live.requests import Refusal
from chatapp.web import wording
from chatapp.web.access import number_in, own_conversation
from chatapp.web.forms import TypedText

_GONE = gettext_lazy("This message has been asked or withdrawn meanwhile.")


class Waiting(NamedTuple):
    message: QueuedMessage
    note: str
    is_due: bool


class QueuedForm(forms.Form):
    text = TypedText(
        label=gettext_lazy("Your question"),
        strip=False,
        required=False,
        max_length=limits.MESSAGE_CHARS,
        error_messages={"max_length": wording.TOO_LONG},
    )


def waiting_in(chat: Conversation) -> list[Waiting]:
    rows = chat.queued.select_related("after").defer("after__parts")
    messages = list(rows.prefetch_related("attachments"))
    due = set(queue.due().filter(conversation=chat)) if messages else set()
    return [Waiting(message, _note(message), message in due) for message in messages]


def _note(queued: QueuedMessage) -> str:
    if queued.refusal == OVER_LIMIT:
        return gettext("Not asked, since you had reached a limit.")
    if queued.refusal == IMPORTED:
        return gettext("It was waiting when this chat was exported.")
    if queued.refusal:
        cause = wording.REFUSALS[Refusal(queued.refusal)]
        return gettext("Not asked. %s") % cause
    if queued.waits_for_user:
        return gettext("Not asked, since the answer before it did not finish.")
    return gettext("It will be asked when the answer has finished.")


@require_http_methods(["GET", "POST"])
@never_cache
def edit(request: HttpRequest, conversation_id: UUID, queued_id: int) -> HttpResponse:
    chat = own_conversation(request, conversation_id)
    queued = chat.queued.filter(id=queued_id).first()
    form = QueuedForm(request.POST or None, initial={"text": queued and queued.text})
    if form.is_valid():
        text = form.cleaned_data["text"]
        if queued and not (text.strip() or queued.attachments.exists()):
            form.add_error(None, wording.REFUSALS[Refusal.EMPTY])
        elif queued and queue.reword(queued, text):
            return redirect(chat)
        else:
            form.add_error(None, _GONE)
    context = {"form": form, "conversation": chat, "problem": "" if queued else _GONE}
    status = 400 if form.is_bound else 200
    return render(request, "dialogs/queued.html", context, status=status)


@require_POST
def withdraw(
    request: HttpRequest, conversation_id: UUID, queued_id: int
) -> HttpResponse:
    chat = own_conversation(request, conversation_id)
    if queued := chat.queued.filter(id=queued_id).first():
        queue.withdraw(queued)
    return redirect(f"{chat.get_absolute_url()}?at={number_in(request, 'at') or ''}")
