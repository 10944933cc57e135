"""What the sidebar's menu does to a chat, or to several."""

from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chatapp.chat import deletion, turns
from chatapp.web.access import own_conversation, user_of
from chatapp.web.forms import TitleField, first_error
from chatapp.web.project_forms import ChosenChatsForm, MoveForm


class RenameForm(forms.Form):
    title = TitleField()


@require_POST
def rename(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    chat, form = own_conversation(request, conversation_id), RenameForm(request.POST)
    if not form.is_valid():
        context = {"title": gettext("Rename"), "advice": first_error(form)}
        return render(request, "error.html", context, status=400)
    turns.rename(chat, form.cleaned_data["title"])
    return HttpResponse(status=204)


@require_POST
def pin(request: HttpRequest, conversation_id: UUID, *, pinned: bool) -> HttpResponse:
    chat = own_conversation(request, conversation_id)
    user_of(request).conversations.filter(id=chat.id).update(pinned=pinned)
    return HttpResponse(status=204)


@require_http_methods(["GET", "POST"])
@never_cache
def move_chosen(request: HttpRequest) -> HttpResponse:
    form = MoveForm(request.POST or None, user_of(request), initial={})
    if not form.is_valid():
        return _dialog(request, gettext("Move chats"), form)
    form.save()
    return redirect("new-chat")


@require_http_methods(["GET", "POST"])
@never_cache
def delete_chosen(request: HttpRequest) -> HttpResponse:
    form = ChosenChatsForm(request.POST or None, user_of(request))
    if not form.is_valid():
        return _dialog(request, gettext("Delete these chats?"), form)
    deletion.delete_in_turn(form.chats)
    return redirect("new-chat")


def _dialog(request: HttpRequest, heading: str, form: forms.Form) -> HttpResponse:
    context, status = {"heading": heading, "form": form}, 400 if form.is_bound else 200
    return render(request, "dialogs/chosen.html", context, status=status)
