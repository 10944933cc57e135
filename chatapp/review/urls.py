from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.urls import URLPattern, path

from chatapp.review import dashboard, queue, running, transcripts
from chatapp.review.access import READ_CHATS, SEE_USAGE

_FILE = "chats/<uuid:conversation_id>/<uuid:file_id>/"


def _page(
    route: str, view: Callable[..., Any], name: str, permission: str = READ_CHATS
) -> URLPattern:
    guarded = permission_required(permission, raise_exception=True)(view)
    return path(route, admin.site.admin_view(guarded), name=name)


app_name = "review"
urlpatterns = [
    _page("", queue.queue, "queue"),
    _page("queue.csv", queue.export, "export-queue"),
    _page("running/", running.running, "running"),
    _page("answers/<int:answer_id>/", transcripts.answer, "answer"),
    _page("answers/<int:answer_id>/stream/", running.watch, "stream"),
    _page("answers/<int:answer_id>/stop/", running.stop, "stop"),
    _page("chats/", transcripts.chats, "chats"),
    _page("chats/<uuid:conversation_id>/", transcripts.transcript, "transcript"),
    _page("chats/<uuid:conversation_id>/export/", transcripts.export, "export-chat"),
    _page(_FILE, transcripts.file, "file"),
    _page(f"{_FILE}text/", transcripts.text, "file-text"),
    _page(f"{_FILE}pictures/<int:page>/", transcripts.file, "file-picture"),
    _page("dashboard/", dashboard.dashboard, "dashboard", SEE_USAGE),
    _page("dashboard/<slug:name>.csv", dashboard.export, "export-table", SEE_USAGE),
]
