"""The chat page. Every change ends by showing it, with or without JavaScript."""

import uuid
from collections.abc import Mapping

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog import connecting
from chatapp.catalog.menu import Menu
from chatapp.catalog.models import Parameter
from chatapp.chat.models import Conversation
from chatapp.projects.models import Project
from chatapp.sharing import links
from chatapp.web import thread, wording
from chatapp.web.access import user_of
from chatapp.web.place import Place
from chatapp.web.queued import waiting_in
from chatapp.web.setup_forms import SetupForm
from chatapp.web.sidebar import Sidebar
from chatapp.web.switches import ComposerSwitches
from streaming import limits as stream_limits
from streaming.markdown import RENDERER_VERSION
from streaming.renderer.jobs import SHOWN_KINDS
from streaming.text import storable


def show(
    request: HttpRequest,
    conversation: Conversation | None,
    place: Place,
    *,
    project_id: uuid.UUID | None = None,
    editing: int | None = None,
    stamp: str = "",
    is_sent: bool = False,
    error: str = "",
    status: int = 200,
) -> HttpResponse:
    """Show a place in a chat, or a new chat, and keep whatever was posted.

    `is_sent` tells the script that the question which it asks after is stored.
    With no `stamp`, the tab's next check fetches the whole page.
    """
    stretch = thread.load(conversation, place) if conversation else thread.Thread()
    menu = Menu(user_of(request))
    model = (request.POST or request.GET).get("model") or request.GET.get("connected")
    sidebar = Sidebar(
        request, conversation.project_id if conversation else project_id, conversation
    )
    project = sidebar.project
    if project_id and not project and request.method != "POST":
        raise Http404
    model = model or (
        menu.key_for(stretch.leaf.model) if stretch.leaf else _usual(project, menu)
    )
    place_of_page = conversation or project
    context = {
        "conversation": conversation,
        "here": place_of_page.get_absolute_url() if place_of_page else "/",
        "sidebar": sidebar,
        "is_chat_page": True,
        "may_share": bool(conversation) and links.is_allowed(),
        "title_chars": limits.TITLE_CHARS,
        "project": project,
        "has_lost_project": conversation and conversation.project_id and not project,
        "stamp": stamp,
        "thread": stretch,
        "leaf": stretch.leaf,
        "editing": editing,
        "is_sent": is_sent,
        "problems": menu.problems + _withdrawal_notice(menu, model),
        "effort": _effort(request, conversation),
        "efforts": wording.EFFORTS,
        "setup": None if conversation else SetupForm(request.POST or None, menu=menu),
        "switches": ComposerSwitches(request, conversation, project),
        "has_own_search": any(offer.has_own_search for offer in menu.offers.values()),
        "typed": request.POST,
        "draft": request.POST.get("content", "" if conversation else _offered(request)),
        "queued": waiting_in(conversation) if conversation else [],
        "removed": request.POST.getlist("removed"),
        "error": error,
        **following(),
        **asking(menu, model),
        **model_advice(menu, user_of(request)),
    }
    return render(request, "chat/page.html", context, status=status)


def _offered(request: HttpRequest) -> str:
    """What a link or a browser's search bar puts into a new chat's box."""
    return storable(request.GET.get("q", ""))


def _usual(project: Project | None, menu: Menu) -> str:
    """A member may not be allowed the model that the project's owner has chosen."""
    key = menu.key_for(project.model) if project else ""
    return key if key in menu.offers else ""


def asking(menu: Menu, model: str) -> dict[str, object]:
    """What a form needs in order to ask a model."""
    return {
        "offers": menu.offers.values(),
        "labels": labels_of(menu),
        "chosen": menu.offers.get(model) or (menu.default if model else menu.usual),
        "recent": [offer.key for offer in menu.recent],
        "request_id": uuid.uuid4(),
    }


def labels_of(menu: Menu) -> dict[str, str]:
    return {key: offer.label for key, offer in menu.offers.items()}


def following(
    notes: Mapping[str, object] = wording.NOTES, **words: object
) -> dict[str, object]:
    """What a page needs in order to follow a running answer. `words` overrule ours."""
    return {
        "part_kinds": SHOWN_KINDS,
        "renderer": RENDERER_VERSION,
        "config": script_config(**words) | {"notes": notes},
        "notes": notes,
        "refresh_seconds": limits.SCRIPTLESS_REFRESH_SECONDS,
    }


def model_advice(menu: Menu, user: User) -> dict[str, object]:
    return {
        "local": menu.local,
        "has_provider": menu.has_provider,
        "may_connect": user.has_perms(connecting.PERMISSIONS),
    }


def _effort(request: HttpRequest, conversation: Conversation | None) -> str:
    name = Parameter.REASONING_EFFORT
    stored: str = conversation.parameters.get(name, "") if conversation else ""
    return request.POST.get(name, stored)


def _withdrawal_notice(menu: Menu, model: str) -> list[str]:
    """A chat must not go to another provider unnoticed."""
    if not (model and menu.offers) or model in menu.offers:
        return []
    notice = gettext("%s is no longer on offer, so the model below will answer.")
    return [notice % model.partition(":")[2]]


def script_config(**words: object) -> dict[str, object]:
    """What any script needs that asks the server for something."""
    return {
        "words": {**wording.SCRIPT, **words},
        "limits": stream_limits.BROWSER,
        "heartbeatMs": settings.TUNING.heartbeat_seconds * 1000,
        "changesMs": limits.CHANGES_SECONDS * 1000,
        "messageChars": limits.MESSAGE_CHARS,
        "fileBytes": limits.FILE_BYTES,
        "files": limits.FILES_PER_MESSAGE,
        "omissions": wording.OMISSIONS,
        "efforts": wording.EFFORTS,
    }
