"""Every way of asking a model: send, edit, retry, continue, and decide on a call."""

import math
from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chatapp.catalog import toolbox
from chatapp.catalog.menu import Menu
from chatapp.chat import turns
from chatapp.chat.models import CallState, Conversation, Message, Role
from chatapp.live.runtime import NoRoomError
from chatapp.live.starting import decide_call, start_answer
from chatapp.spending.allowances import OverLimitError
from chatapp.web import allowance, page, wording
from chatapp.web.access import own_message, user_of
from chatapp.web.forms import AnswerForm, EditForm, SendForm, first_error
from chatapp.web.place import Place
from chatapp.web.setup_forms import SetupForm

Refuse = Callable[..., HttpResponse]


def send(request: HttpRequest, conversation: Conversation | None) -> HttpResponse:
    user = user_of(request)
    form = SendForm(request.POST, user=user, conversation=conversation)
    valid, parent_id = form.is_valid(), form.cleaned_data.get("parent")
    refuse = partial(page.show, request, conversation, Place(at=parent_id))
    if not valid:
        return refuse(error=first_error(form), status=400)
    if conversation:
        store = partial(turns.ask, conversation, parent_id, form.question)
    else:
        setup = SetupForm(request.POST, menu=form.menu)
        if not setup.is_valid():
            return refuse(error=first_error(setup), status=400)
        store = partial(turns.begin, user, setup.setup, form.question)
    subject = ("send", user.id, parent_id, form.question)
    return _start(form, subject, store, refuse, is_new_chat=conversation is None)


@require_POST
def edit(request: HttpRequest, question_id: int) -> HttpResponse:
    """The edited question is a new version, with those of the old files that remain."""
    old = own_message(request, question_id, Role.USER)
    files = list(old.attachments.defer("text"))
    form = EditForm(request.POST, user=user_of(request), attachments=files)
    refuse = partial(
        page.show, request, old.conversation, Place(at=old.id), editing=old.id
    )
    if not form.is_valid():
        return refuse(error=first_error(form), status=400)
    store = partial(turns.ask, old.conversation, old.parent_id, form.question)
    return _start(form, ("edit", old.id, form.question), store, refuse)


@require_http_methods(["GET", "POST"])
@never_cache
def retry(request: HttpRequest, answer_id: int) -> HttpResponse:
    old = own_message(request, answer_id, Role.ASSISTANT)
    if request.method == "GET":
        context = {"answer": old, **page.asking(Menu(user_of(request)), old.model)}
        return render(request, "dialogs/another_model.html", context)
    return _answer(request, old, old.parent_id)


@require_POST
def continue_(request: HttpRequest, answer_id: int) -> HttpResponse:
    cut = own_message(request, answer_id, Role.ASSISTANT)
    if not cut.reason:
        error = str(wording.OUT_OF_DATE)
        place = Place(at=cut.id)
        return page.show(request, cut.conversation, place, error=error, status=400)
    return _answer(request, cut, cut.id)


@require_POST
def decide(
    request: HttpRequest, answer_id: int, number: int, *, allow: bool
) -> HttpResponse:
    answer = own_message(request, answer_id, Role.ASSISTANT)
    call = get_object_or_404(answer.calls, number=number)
    form = AnswerForm(request.POST, user=user_of(request), usual_model=answer.model)
    refuse = partial(page.show, request, answer.conversation, Place(at=answer.id))
    if not form.is_valid():
        return refuse(error=first_error(form), status=400)
    if (
        allow
        and call.state == CallState.AWAITING
        and not toolbox.picked([call.part.name])
    ):
        away = gettext("This tool cannot be reached just now. Try again in a moment.")
        return refuse(error=away, status=400)
    try:
        decide_call(form.user.id, form.cleaned_data["model"], call, allow=allow)
    except (NoRoomError, OverLimitError) as error:
        return _not_now(refuse, error)
    return _to_branch_of(answer)


def _answer(request: HttpRequest, old: Message, parent_id: int | None) -> HttpResponse:
    form = AnswerForm(request.POST, user=user_of(request), usual_model=old.model)
    refuse = partial(page.show, request, old.conversation, Place(at=old.id))
    if not form.is_valid():
        return refuse(error=first_error(form), status=400)
    store = partial(turns.answer, old.conversation, parent_id)
    return _start(form, ("answer", old.id, parent_id), store, refuse)


def _start(
    form: AnswerForm,
    subject: tuple[object, ...],
    store: Callable[[str, UUID], Message],
    refuse: Refuse,
    *,
    is_new_chat: bool = False,
) -> HttpResponse:
    offer = form.cleaned_data["model"]
    try:
        answer = start_answer(form.user.id, offer, form.key(subject), store)
    except (NoRoomError, OverLimitError) as error:
        return _not_now(refuse, error)
    return redirect(answer.conversation) if is_new_chat else _to_branch_of(answer)


def _to_branch_of(answer: Message) -> HttpResponse:
    """By the time that the page loads, or reloads, another may be the newest."""
    return redirect(f"{answer.conversation.get_absolute_url()}?at={answer.id}")


def _not_now(refuse: Refuse, error: NoRoomError | OverLimitError) -> HttpResponse:
    if isinstance(error, NoRoomError):
        return refuse(error=str(wording.NO_ROOM), status=503)
    response = refuse(error=allowance.refusal(error.standing), status=429)
    if lifts_at := error.standing.lifts_at:
        wait = (lifts_at - timezone.now()).total_seconds()
        response["Retry-After"] = max(1, math.ceil(wait))
    return response
