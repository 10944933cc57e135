"""The chat page. Every change ends by showing it, with or without JavaScript."""

import uuid
from dataclasses import dataclass

from django.conf import settings
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from chatapp.catalog import offers
from chatapp.chat.models import Conversation, Message, Role
from chatapp.chat.rendering import Parts, html_parts
from chatapp.chat.tree import Tree
from chatapp.web import wording
from chatapp.web.access import user_of
from chatapp.web.forms import too_long
from streaming import limits
from streaming.markdown import RENDERER_VERSION
from streaming.reasons import Reason


@dataclass(frozen=True)
class Shown:
    """A message in its place on the page."""

    message: Message
    parts: Parts
    versions: list[int]

    @property
    def note(self) -> str:
        reason = self.message.reason
        return str(wording.NOTES[Reason(reason)]) if reason else ""

    @property
    def silent_ms(self) -> float:
        """How long the model has yet to say its first word."""
        waited = timezone.now() - self.message.created_at
        return 0 if self.message.cursor else waited.total_seconds() * 1000

    @property
    def version(self) -> int:
        return self.versions.index(self.message.id) + 1

    @property
    def older(self) -> int | None:
        return max((v for v in self.versions if v < self.message.id), default=None)

    @property
    def newer(self) -> int | None:
        return min((v for v in self.versions if v > self.message.id), default=None)


def show(
    request: HttpRequest,
    conversation: Conversation | None,
    *,
    at: int | None = None,
    error: str = "",
    status: int = 200,
) -> HttpResponse:
    """Show the newest branch through the message `at`, and keep any typed text."""
    thread = _thread(conversation, at) if conversation else []
    last = thread[-1].message if thread else None
    chats = user_of(request).conversations.order_by("-active_at")
    context = {
        "conversation": conversation,
        "here": conversation.get_absolute_url() if conversation else "/",
        "thread": thread,
        "last": last,
        "chats": Paginator(chats, limits.CONVERSATIONS_PER_PAGE).get_page(
            request.GET.get("page")
        ),
        "offers": offers.current().values(),
        "model": request.POST.get("model") or (last and last.model),
        "problems": offers.problems(),
        "draft": request.POST.get("content", ""),
        "error": error,
        "request_id": uuid.uuid4(),
        "renderer": RENDERER_VERSION,
        "config": {
            "limits": limits.BROWSER,
            "heartbeatMs": settings.TUNING.heartbeat_seconds * 1000,
            "messageChars": limits.MESSAGE_CHARS,
            "notes": wording.NOTES,
            "words": {**wording.SCRIPT, "tooLong": too_long()},
        },
    }
    return render(request, "chat/page.html", context | model_advice(), status=status)


def model_advice() -> dict[str, object]:
    return {
        "local": offers.local_model(),
        "has_provider": bool(settings.OPENAI or settings.ANTHROPIC),
        "how_to_connect": offers.HOW_TO_CONNECT,
    }


def _thread(conversation: Conversation, at: int | None) -> list[Shown]:
    tree = Tree(conversation)
    if at is not None and at not in tree:
        raise Http404
    path = tree.path_to(tree.newest_under(at))
    messages = Message.objects.in_bulk(path)
    html = html_parts(m for m in messages.values() if m.role == Role.ASSISTANT)
    return [
        Shown(messages[id_], html.get(id_, []), tree.versions_of(id_)) for id_ in path
    ]
