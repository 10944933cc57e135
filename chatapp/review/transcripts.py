"""Finding and reading other people's chats."""

from typing import NamedTuple
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Q, prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from chatapp import limits
from chatapp.api.models import ApiRequest
from chatapp.attachments.models import Attachment
from chatapp.chat import export as chat_export
from chatapp.chat.models import Case, Conversation, Message, Report, Role, reference
from chatapp.chat.search import search
from chatapp.chat.tree import Tree
from chatapp.review import access, queue
from chatapp.review.forms import ChatsForm
from chatapp.review.models import Route
from chatapp.spending.models import UsageRecord
from chatapp.web import attachments, exports, file_text, page, thread
from chatapp.web.access import number_in, search_cursor_in
from chatapp.web.place import Place


class Row(NamedTuple):
    shown: thread.Shown
    usage: UsageRecord | None


@require_safe
def chats(request: HttpRequest) -> HttpResponse:
    form = ChatsForm(request.GET)
    if access.is_limited_to_reports():
        del form.fields["q"]  # the index holds every chat
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        owner, query = form.cleaned_data["user"], form.cleaned_data.get("q")
        if query:
            results = context["results"] = search(
                owner, query, search_cursor_in(request)
            )
            found = [hit.conversation for hit in results.hits]
            prefetch_related_objects(found, "owner")
            access.record(request, found, Route.SEARCH, query)
        else:
            listed = access.readable().order_by("-active_at")
            listed = listed.filter(owner=owner) if owner else listed
            pages = Paginator(listed, limits.REVIEWED_PER_PAGE)
            context["page"] = some = pages.get_page(request.GET.get("page"))
            access.record(request, some, Route.LIST)
    return access.admin_page(request, "review/chats.html", _("Chats"), 200, **context)


@require_http_methods(["GET", "HEAD", "POST"])
def answer(request: HttpRequest, answer_id: int) -> HttpResponse:
    """Its facts and its case, above its chat if that exists and may be read."""
    usage = get_object_or_404(UsageRecord, answer_id=answer_id)
    if request.method == "POST" and queue.mark(request):
        return redirect(request.get_full_path())
    answers = Message.objects.select_related("conversation__owner")
    message = answers.filter(id=answer_id, role=Role.ASSISTANT).first()
    context: dict[str, object] = {
        "usage": usage,
        "message": message,
        "case": Case.objects.filter(answer=answer_id).first(),
    }
    if message and access.may_read(message.conversation):
        context |= _transcript(request, message.conversation, message.id)
        context["reports"] = list(Report.objects.filter(case=answer_id))
    title = _("Answer %s") % reference(answer_id)
    return access.admin_page(request, "review/answer.html", title, 200, **context)


@require_safe
def transcript(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    context = _transcript(request, _chat(conversation_id), number_in(request, "at"))
    title = _("Transcript")
    return access.admin_page(request, "review/transcript.html", title, 200, **context)


@require_safe
def export(request: HttpRequest, conversation_id: UUID) -> HttpResponseBase:
    chat = _chat(conversation_id)
    access.read(request, chat, Route.EXPORT)
    return exports.json_download(f"chat-{chat.id}.json", chat_export.chat_as_json(chat))


@require_safe
def file(
    request: HttpRequest, conversation_id: UUID, file_id: UUID, page: int | None = None
) -> HttpResponseBase:
    if found := _file_of(request, _chat(conversation_id), file_id):
        return attachments.served(found, page)
    raise Http404


@require_safe
def text(request: HttpRequest, conversation_id: UUID, file_id: UUID) -> HttpResponse:
    chat = _chat(conversation_id)
    return file_text.show(
        request, _file_of(request, chat, file_id), chat.messages.all()
    )


def _file_of(
    request: HttpRequest, chat: Conversation, file_id: UUID
) -> Attachment | None:
    """One of its messages', or of the project that it draws on."""
    access.read(request, chat, Route.FILE)
    within = Q(messages__conversation=chat)
    if project := chat.usable_project():
        within |= Q(projects=project)
    return Attachment.objects.filter(within, id=file_id).first()


def _chat(conversation_id: UUID) -> Conversation:
    chats = Conversation.objects.select_related("owner")
    return get_object_or_404(chats, id=conversation_id)


def _transcript(
    request: HttpRequest, chat: Conversation, at: int | None
) -> dict[str, object]:
    access.read(request, chat, Route.TRANSCRIPT)
    stretch = thread.load(chat, Place.of(request)._replace(at=at))
    ids = [shown.message.id for shown in stretch.shown]
    usage = UsageRecord.objects.in_bulk(ids, field_name="answer_id")
    return {
        "chat": chat,
        "project": chat.usable_project(),
        "api_request": ApiRequest.objects.filter(answer__in=ids).first(),
        "rows": [Row(shown, usage.get(shown.message.id)) for shown in stretch.shown],
        "thread": stretch,
        "branches": Tree(chat).leaves(),
        **page.following(),
    }
