"""Making and revoking links, and the page that a link opens."""

from collections.abc import Callable
from functools import wraps
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST, require_safe

from chatapp.addresses import public_address
from chatapp.catalog.menu import Menu
from chatapp.chat.models import Message, Role
from chatapp.sharing import copying, links
from chatapp.sharing.links import Branch, LinkTicket
from chatapp.sharing.models import Link
from chatapp.web import answers, attachments, file_text, page, thread, wording
from chatapp.web.access import own_message, user_of
from chatapp.web.place import Place


def _for_readers(
    view: Callable[[HttpRequest, Branch], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Gives a page its branch, or tells the reader that the link is dead."""

    @wraps(view)
    def with_branch(request: HttpRequest, link_id: UUID) -> HttpResponse:
        try:
            return view(request, _branch(link_id))
        except (Http404, copying.LinkGoneError):
            context = {"title": gettext("Not found"), "advice": wording.LINK_GONE}
            return render(request, "error.html", context, status=404)

    return with_branch


@require_POST
def share(request: HttpRequest, message_id: int) -> HttpResponse:
    """A message has one link, however often it is shared."""
    message = own_message(request, message_id, *Role)
    if not links.is_allowed():
        advice = gettext("An admin has turned sharing off.")
        context = {"title": gettext("Share"), "advice": advice}
        return render(request, "error.html", context, status=403)
    link, _ = user_of(request).links.get_or_create(message=message)
    return redirect("link", link.id)


@require_safe
@never_cache
def details(request: HttpRequest, link_id: UUID) -> HttpResponse:
    link = get_object_or_404(user_of(request).links, id=link_id)
    address = public_address(request, link.get_absolute_url())
    return render(request, "dialogs/link.html", {"link": link, "address": address})


@require_safe
@never_cache
def section(request: HttpRequest) -> HttpResponse:
    own = user_of(request).links.select_related("message__conversation")
    context = {"links": own.defer("message__parts"), "may_share": links.is_allowed()}
    return render(request, "settings/links.html", context)


@require_POST
def revoke(request: HttpRequest, link_id: UUID) -> HttpResponse:
    if link := Link.objects.filter(id=link_id).first():  # or this is a second press
        get_object_or_404(user_of(request).links, id=link.id).delete()
    return redirect("settings-links")


@require_safe
@never_cache
@_for_readers
def show(request: HttpRequest, branch: Branch) -> HttpResponse:
    stretch = thread.load_path(branch.chat, branch.tree, branch.path, Place.of(request))
    for shown in stretch.shown:
        branch.hide_private_results(shown.message)
    context = {
        "link": branch.link,
        "title": branch.title,
        "thread": stretch,
        "labels": page.labels_of(Menu(user_of(request))),
        **page.following(wording.SHARED_NOTES, gone=wording.LINK_GONE),
    }
    return render(request, "chat/shared.html", context)


@require_GET
def stream(request: HttpRequest, link_id: UUID, answer_id: int) -> HttpResponse:
    branch = _branch(link_id)
    if answer_id not in branch.path:
        raise Http404
    answer = get_object_or_404(branch.chat.messages, id=answer_id, role=Role.ASSISTANT)
    ticket = LinkTicket(request.session.session_key or "", link_id)
    return answers.follow_with(request, answer, ticket)


@require_safe
@never_cache
def file(
    request: HttpRequest, link_id: UUID, attachment_id: UUID, page: int | None = None
) -> StreamingHttpResponse:
    shared = get_object_or_404(_branch(link_id).files(), id=attachment_id)
    return attachments.served(shared, page)


@require_safe
@never_cache
def text(request: HttpRequest, link_id: UUID, attachment_id: UUID) -> HttpResponse:
    branch = _branch(link_id)
    shared = get_object_or_404(branch.files(), id=attachment_id)
    back = branch.link.get_absolute_url()
    return file_text.show(request, shared, Message.objects.none(), back)


@require_POST
@_for_readers
def copy(request: HttpRequest, branch: Branch) -> HttpResponse:
    if branch.path[-1] in branch.tree.running:
        return redirect(branch.link)  # which says to wait for it
    return redirect(copying.copy_for(user_of(request), branch))


def _branch(link_id: UUID) -> Branch:
    found = links.open_links().select_related("owner", "message__conversation")
    return Branch(get_object_or_404(found.defer("message__parts"), id=link_id))
