"""Every way of asking a model: send, edit, retry, continue, and decide on a call."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chatapp.catalog.menu import Menu
from chatapp.chat.calls import Decision
from chatapp.chat.models import Conversation, Message, Role
from chatapp.live.admission import NoRoomError
from chatapp.live.application import runtime_of
from chatapp.live.queueing import start_or_queue
from chatapp.live.requests import AnswerRequest, Refusal, RefusedError
from chatapp.live.starting import decide_call
from chatapp.projects.models import Project
from chatapp.spending.allowances import OverLimitError
from chatapp.web import allowance, page, wording
from chatapp.web.access import own_conversation, own_message, user_of
from chatapp.web.forms import AnswerForm, EditForm, SendForm, first_error
from chatapp.web.place import Place
from chatapp.web.setup_forms import SetupForm
from chatapp.web.switches import ComposerSwitches

Refuse = Callable[..., HttpResponse]  # shows the page again, with an error and a status

_REFUSED = (RefusedError, NoRoomError, OverLimitError)


def send(
    request: HttpRequest, chat: Conversation | None, project_id: UUID | None
) -> HttpResponse:
    form = SendForm(request.POST)
    is_valid, parent_id = form.is_valid(), form.cleaned_data.get("parent")
    refuse = partial(_refuse_send, request, chat, parent_id, project_id=project_id)
    projects = Project.objects.open_to(user_of(request).id)
    project = projects.filter(id=project_id).first() if project_id else None
    if project_id and not project:
        return refuse(error=str(wording.REFUSALS[Refusal.PROJECT_GONE]), status=404)
    if not is_valid:
        return refuse(error=first_error(form), status=400)
    data = form.cleaned_data
    question = {"text": data["content"], "file_ids": data["attachment"]}
    if chat:
        return _start(request, form, refuse, chat=chat, after=parent_id, **question)
    setup = SetupForm(request.POST, menu=Menu(user_of(request)))
    if not setup.is_valid():
        return refuse(error=first_error(setup), status=400)
    chosen = setup.setup | {"project_id": project_id}
    return _start(request, form, refuse, project=project, setup=chosen, **question)


@require_POST
def edit(request: HttpRequest, question_id: int) -> HttpResponse:
    """The edited question is a new version, with those of the old files that remain."""
    old, form = own_message(request, question_id, Role.USER), EditForm(request.POST)
    refuse = partial(_refuse_at(request, old), editing=old.id)
    if not form.is_valid():
        return refuse(error=first_error(form), status=400)
    kept = old.attachments.exclude(id__in=form.cleaned_data["removed"])
    return _start(
        request,
        form,
        refuse,
        chat=old.conversation,
        instead_of=old.id,
        text=form.cleaned_data["edited"],
        file_ids=list(kept.values_list("id", flat=True)),
    )


@require_http_methods(["GET", "POST"])
@never_cache
def retry(request: HttpRequest, answer_id: int) -> HttpResponse:
    old = own_message(request, answer_id, Role.ASSISTANT)
    if request.method == "GET":
        menu = Menu(user_of(request))
        other = menu.other_than(old.model)
        context = {"answer": old, **page.asking(menu, other.key if other else "")}
        return render(request, "dialogs/another_model.html", context)
    form, refuse = AnswerForm(request.POST), _refuse_at(request, old)
    return _start(request, form, refuse, chat=old.conversation, instead_of=old.id)


@require_POST
def continue_(request: HttpRequest, answer_id: int) -> HttpResponse:
    cut = own_message(request, answer_id, *Role)
    form, refuse = AnswerForm(request.POST), _refuse_at(request, cut)
    return _start(request, form, refuse, chat=cut.conversation, after=cut.id)


@require_POST
def send_queued(
    request: HttpRequest, conversation_id: UUID, queued_id: int
) -> HttpResponse:
    """After the answer that is in sight, with the composer's model and switches."""
    chat, form = own_conversation(request, conversation_id), SendForm(request.POST)
    parent_id = form.cleaned_data["parent"] if form.is_valid() else None
    if not (queued := chat.queued.filter(id=queued_id).first()):
        return redirect(chat)  # it has been asked already
    return _start(
        request,
        form,
        partial(_refuse_send, request, chat, parent_id),
        chat=chat,
        after=parent_id,
        text=queued.text,
        file_ids=list(queued.attachments.values_list("id", flat=True)),
        queued=queued,
    )


@require_POST
def decide(
    request: HttpRequest, answer_id: int, number: int, *, decision: Decision
) -> HttpResponse:
    answer = own_message(request, answer_id, Role.ASSISTANT)
    call = get_object_or_404(answer.calls, number=number)
    form, refuse = AnswerForm(request.POST), _refuse_at(request, answer)
    if not form.is_valid():
        return refuse(error=first_error(form), status=400)
    model = form.cleaned_data["model"]
    try:
        decide_call(runtime_of(request), user_of(request), call, model, decision)
    except _REFUSED as error:
        return _explain(error, refuse)
    return _to_branch_of(answer)


def _start(
    request: HttpRequest,
    form: AnswerForm,
    refuse: Refuse,
    project: Project | None = None,
    **wanted: Any,
) -> HttpResponse:
    if not form.is_valid():
        return refuse(error=first_error(form), status=400)
    switches = ComposerSwitches(request, wanted.get("chat"), project)
    if switches.errors:
        return refuse(error=first_error(switches), status=400)
    data = form.cleaned_data
    queued = wanted.get("queued")
    asked = AnswerRequest(
        request_id=queued.request_id if queued else data["request_id"],
        model=data["model"],
        effort=data["reasoning_effort"] if "reasoning_effort" in form.data else None,
        tools=switches.chosen,
        time_zone=timezone.get_current_timezone_name(),
        **wanted,
    )
    try:
        answer = start_or_queue(runtime_of(request), user_of(request), asked)
    except _REFUSED as error:
        return _explain(error, refuse)
    switches.remember()
    return _to_branch_of(answer) if asked.chat else redirect(answer.conversation)


def _to_branch_of(answer: Message) -> HttpResponse:
    """By the time that the page loads, or reloads, another may be the newest."""
    return redirect(f"{answer.conversation.get_absolute_url()}?at={answer.id}")


def _refuse_at(request: HttpRequest, message: Message) -> Refuse:
    return partial(page.show, request, message.conversation, Place(at=message.id))


def _refuse_send(
    request: HttpRequest, chat: Conversation | None, parent_id: int | None, **how: Any
) -> HttpResponse:
    """The parent is the sender's own word, and may be no message of this chat."""
    is_known = chat and parent_id and chat.messages.filter(id=parent_id).exists()
    return page.show(request, chat, Place(at=parent_id if is_known else None), **how)


def _explain(
    error: RefusedError | NoRoomError | OverLimitError, refuse: Refuse
) -> HttpResponse:
    if isinstance(error, RefusedError):
        return refuse(error=str(wording.REFUSALS[error.refusal]), status=400)
    if isinstance(error, NoRoomError):
        return refuse(error=str(wording.NO_ROOM), status=503)
    response = refuse(error=allowance.refusal(error.status), status=429)
    if lifts_at := error.status.lifts_at:
        wait = (lifts_at - timezone.now()).total_seconds()
        response["Retry-After"] = max(1, math.ceil(wait))
    return response
