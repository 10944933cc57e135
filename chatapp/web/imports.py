"""Uploading an export, in pieces, and undoing an import."""

import logging
from typing import NamedTuple
from uuid import UUID, uuid4

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import format_lazy
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.importing import uploads, wording
from chatapp.importing.models import Import, State
from chatapp.importing.records import Cause
from chatapp.live.application import runtime_of
from chatapp.web.access import user_of
from chatapp.web.forms import first_error
from chatapp.web.page import script_config
from streaming.limits import MIB

logger = logging.getLogger(__name__)

_MOST_GIGABYTES = limits.IMPORT_UPLOAD_BYTES // 1024 // MIB
_TOO_LARGE = format_lazy(
    gettext_lazy(
        "An upload can have up to {} GB. An admin can import a larger file with the "
        "import_chats command."
    ),
    _MOST_GIGABYTES,
)
_CHOOSE = gettext_lazy("Choose a file first.")
_NO_ROOM = gettext_lazy("The server could not store the file. Tell an admin.")
_LISTED = 50


class Listed(NamedTuple):
    run: Import
    is_under_way: bool
    status: str
    problem: str
    notes: list[str]
    can_be_undone: bool


class PieceForm(forms.Form):
    """With no `size`, the piece is the whole file."""

    file = forms.FileField(
        error_messages={
            "required": _CHOOSE,
            "empty": wording.CAUSES[Cause.NOT_AN_EXPORT],
        }
    )
    offset = forms.IntegerField(required=False, min_value=0)
    size = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=limits.IMPORT_UPLOAD_BYTES,
        error_messages={"max_value": _TOO_LARGE},
    )


def context_for(user: User) -> dict[str, object]:
    """For the Data settings."""
    listed = [_listed(run) for run in user.imports.all()[:_LISTED]]
    return {
        "imports": listed,
        "is_importing": any(it.is_under_way for it in listed),
        "new_id": uuid4(),
        "most_gigabytes": _MOST_GIGABYTES,
        "piece_bytes": limits.IMPORT_PIECE_BYTES,
        "refresh_seconds": limits.SCRIPTLESS_REFRESH_SECONDS,
        "config": script_config(),
    }


def _listed(run: Import) -> Listed:
    is_under_way = run.is_uploading or run.is_working
    return Listed(
        run,
        is_under_way,
        wording.status(run),
        wording.problem(run),
        notes=[] if is_under_way else list(wording.notes(run)),
        can_be_undone=not is_under_way and bool(run.made or run.chats.exists()),
    )


@require_POST
def upload(request: HttpRequest, import_id: UUID) -> HttpResponse:
    form = PieceForm(request.POST, request.FILES)
    if not form.is_valid():
        return _refusal(request, first_error(form))
    piece = form.cleaned_data["file"]
    offset = form.cleaned_data["offset"] or 0
    size = form.cleaned_data["size"] or piece.size
    try:
        is_whole = uploads.take_piece(user_of(request), import_id, piece, offset, size)
    except ValidationError as error:
        return _refusal(request, str(error.message))
    except OSError as error:
        logger.error("an export could not be kept", extra={"error": error.strerror})
        return _refusal(request, str(_NO_ROOM))
    if not is_whole:
        return HttpResponse(status=204)
    runtime_of(request).look_for_imports()
    return redirect("settings-data")


@require_http_methods(["GET", "POST"])
@never_cache
def undo(request: HttpRequest, import_id: UUID) -> HttpResponse:
    if not Import.objects.filter(id=import_id).exists():  # it has been undone already
        return redirect("settings-data")
    run = get_object_or_404(user_of(request).imports, id=import_id)
    if request.method == "GET":
        return render(request, "settings/undo_import.html", {"run": run})
    if not run.is_working:
        uploads.hand_over(run, State.UNDOING)
        runtime_of(request).look_for_imports()
    return redirect("settings-data")


def _refusal(request: HttpRequest, advice: str) -> HttpResponse:
    context = {"title": gettext("Import"), "advice": advice}
    return render(request, "error.html", context, status=400)
