"""Opening, finding, renaming, pinning and deleting chats."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseNotModified
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import (
    require_http_methods,
    require_safe,
)

from chatapp import limits
from chatapp.catalog.menu import Menu
from chatapp.chat import deletion, turns
from chatapp.chat.models import Conversation
from chatapp.chat.search import search as search_chats
from chatapp.web import asking, changes, page
from chatapp.web.access import (
    number_in,
    own_conversation,
    search_cursor_in,
    sent_question,
    user_of,
)
from chatapp.web.place import Place
from chatapp.web.setup_forms import OptionsForm
from chatapp.web.sidebar import Sidebar
from streaming.text import storable


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def chat(
    request: HttpRequest,
    conversation_id: UUID | None = None,
    project_id: UUID | None = None,
) -> HttpResponse:
    """A chat, or a new one. A project's own page is a new chat in it."""
    stamp = ""
    if request.method != "POST":
        if sent := sent_question(request):
            return page.show(
                request, sent.conversation, Place(at=sent.id), is_sent=True
            )
        # Before anything is read, so that a change made meanwhile is not missed.
        stamp = changes.stamp(request, conversation_id)
        if request.headers.get("If-None-Match") == stamp:
            return HttpResponseNotModified()
    conversation = (
        own_conversation(request, conversation_id) if conversation_id else None
    )
    if request.method == "POST":
        return asking.send(request, conversation, project_id)
    editing = number_in(request, "edit")
    place = Place.of(request)
    return page.show(
        request,
        conversation,
        place,
        editing=editing,
        project_id=project_id,
        stamp=stamp,
    )


@require_http_methods(["GET", "POST"])
@never_cache
def options(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    conversation = own_conversation(request, conversation_id)
    initial = vars(conversation) | conversation.parameters
    initial["project"] = conversation.usable_project()
    menu = Menu(user_of(request))
    form = OptionsForm(request.POST or None, initial=initial, menu=menu)
    if not form.is_valid():
        context = {"conversation": conversation, "form": form}
        status = 400 if form.is_bound else 200
        return render(request, "dialogs/options.html", context, status=status)
    if form.cleaned_data["title"] != conversation.title:
        turns.rename(conversation, form.cleaned_data["title"])
    changes = form.setup
    if asking_again := request.POST.getlist("ask_again"):
        allowed = conversation.allowed_tools
        changes["allowed_tools"] = [
            name for name in allowed if name not in asking_again
        ]
    if form.is_moved:
        changes["project"] = form.cleaned_data["project"]
    if "pinned" in request.POST:  # the Pin button saves the rest as well
        changes["pinned"] = request.POST["pinned"] == "1"
    Conversation.objects.filter(id=conversation.id).update(**changes)
    return redirect(conversation)


@require_http_methods(["GET", "POST"])
@never_cache
def delete(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    conversation = own_conversation(request, conversation_id)
    if request.method == "GET":
        return render(request, "dialogs/delete.html", {"conversation": conversation})
    deletion.delete(conversation)
    return redirect("new-chat")


@require_safe
@never_cache
def search(request: HttpRequest) -> HttpResponse:
    query = storable(request.GET.get("q", "")).strip()[: limits.QUERY_CHARS]
    results = search_chats(user_of(request), query, search_cursor_in(request))
    context = {"query": query, "results": results, "sidebar": Sidebar(request)}
    return render(request, "chat/search.html", context)


@require_safe
@never_cache
def local_model(request: HttpRequest) -> HttpResponse:
    advice = page.model_advice(Menu(user_of(request)), user_of(request))
    return render(request, "chat/local_model.html", advice)
