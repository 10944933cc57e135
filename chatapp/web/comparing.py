"""Two versions of an answer, side by side."""

from typing import NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from chatapp.catalog.menu import Menu
from chatapp.chat import turns
from chatapp.chat.models import Role
from chatapp.chat.tree import Tree
from chatapp.web import page, thread
from chatapp.web.access import number_in, own_message, user_of
from chatapp.web.thread import Shown


class Side(NamedTuple):
    turn: list[Shown]
    choices: list[tuple[int, int]]  # the left and the right id, with each version here


@require_safe
@never_cache
def compare(request: HttpRequest, answer_id: int) -> HttpResponse:
    answer = own_message(request, answer_id, Role.ASSISTANT)
    chat, tree = answer.conversation, Tree(answer.conversation)
    versions, other_id = tree.versions_of(answer.id), number_in(request, "with")
    answers = chat.messages.filter(id__in=versions, role=Role.ASSISTANT).order_by("id")
    versions = list(answers.values_list("id", flat=True))
    if other_id is None:
        other_id = versions[(versions.index(answer.id) + 1) % len(versions)]
    if other_id not in versions:
        raise Http404
    left, right = (thread.load_turn(chat, tree, id_) for id_ in (answer.id, other_id))
    context = {
        "conversation": chat,
        "question": answer.parent
        if answer.parent and answer.parent.role == Role.USER
        else None,
        "sides": [
            Side(left, [(id_, other_id) for id_ in versions]),
            Side(right, [(answer.id, id_) for id_ in versions]),
        ],
        "is_running": any(turn[-1].message.is_streaming for turn in (left, right)),
        "labels": page.labels_of(Menu(user_of(request))),
        **page.following(),
    }
    return render(request, "chat/compare.html", context)


@require_POST
def keep(request: HttpRequest, answer_id: int) -> HttpResponse:
    """The other versions stay too. This is the one that the chat goes on from."""
    answer = own_message(request, answer_id, Role.ASSISTANT)
    turns.keep(answer)
    return redirect(answer)
