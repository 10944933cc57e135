"""Uploading an export, in pieces, and undoing an import."""

from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.text import format_lazy
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.importing import wording
from chatapp.importing.models import JOB, Import, State
from chatapp.importing.records import Cause
from chatapp.jobs import queue
from chatapp.live.application import runtime_of
from chatapp.web.access import user_of
from chatapp.web.forms import first_error
from chatapp.web.wording import OUT_OF_DATE
from streaming.limits import MIB
from streaming.text import storable

_TOO_LARGE = format_lazy(
    gettext_lazy(
        "An upload can have up to {} GB. An admin can import a larger file with the "
        "import_chats command."
    ),
    limits.IMPORT_UPLOAD_BYTES // 1024 // MIB,
)
_CHOOSE = gettext_lazy("Choose a file first.")
_LISTED = 20


class Listed(NamedTuple):
    run: Import
    is_working: bool
    counts: str
    problem: str
    notes: list[str]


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
        max_value=limits.IMPORT_UPLOAD_BYTES,
        error_messages={"max_value": _TOO_LARGE},
    )


def listed_for(user: User) -> list[Listed]:
    return [
        _listed(run) for run in user.imports.exclude(state=State.UPLOADING)[:_LISTED]
    ]


def _listed(run: Import) -> Listed:
    is_working = run.is_working
    cause = run.cause or (Cause.CRASHED if run.state != State.ENDED else "")
    problem = str(wording.CAUSES[Cause(cause)]) if cause and not is_working else ""
    counts = wording.counts(run) if run.position or not problem else ""
    return Listed(run, is_working, counts, problem, list(wording.notes(run)))


@require_POST
def upload(request: HttpRequest, import_id: UUID) -> HttpResponse:
    """Its id is chosen with the form, so a piece that comes twice changes nothing."""
    form, user = PieceForm(request.POST, request.FILES), user_of(request)
    if not form.is_valid():
        return _refusal(request, first_error(form))
    piece, offset = form.cleaned_data["file"], form.cleaned_data["offset"] or 0
    if not Import.objects.filter(id=import_id).exists():
        try:
            _begin(user, import_id, piece)
        except ValidationError as error:
            return _refusal(request, str(error.message))
    run = get_object_or_404(user.imports, id=import_id)
    if run.state == State.UPLOADING:
        if offset > run.upload.stat().st_size:
            return _refusal(request, str(OUT_OF_DATE))
        with run.upload.open("r+b") as file:
            file.seek(offset)
            file.writelines(piece.chunks())
            if file.tell() < (form.cleaned_data["size"] or 0):
                return HttpResponse(status=204)
            file.truncate()
        _hand_over(request, run, State.UPLOADING, State.RUNNING)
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
        _hand_over(request, run, run.state, State.UNDOING)
    return redirect("settings-data")


def _begin(user: User, import_id: UUID, piece: "UploadedFile[bytes]") -> None:
    if any(run.is_working for run in user.imports.exclude(state=State.ENDED)):
        raise ValidationError(gettext("Wait until your other import has ended."))
    opening = piece.read(1024).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n")
    if not opening.startswith((b"PK", b"[", b"{")):
        raise ValidationError(wording.CAUSES[Cause.NOT_AN_EXPORT])
    unfinished = Import.objects.filter(state=State.UPLOADING).exclude(id=import_id)
    unfinished.filter(owner=user).delete()
    unfinished.filter(created_at__lt=timezone.now() - timedelta(days=1)).delete()
    name = storable(piece.name or "")[-limits.FILE_NAME_CHARS :]
    run = Import(id=import_id, owner=user, name=name, state=State.UPLOADING)
    run.upload.parent.mkdir(exist_ok=True)
    run.upload.touch()
    Import.objects.bulk_create([run], ignore_conflicts=True)


def _hand_over(request: HttpRequest, run: Import, was: str, state: State) -> None:
    with transaction.atomic():
        row = Import.objects.filter(id=run.id, state=was)
        if row.update(state=state, changed_at=timezone.now()):
            queue.add(JOB, str(run.id), limits.IMPORT_ATTEMPTS)
    runtime_of(request).look_for_imports()


def _refusal(request: HttpRequest, advice: str) -> HttpResponse:
    context = {"title": gettext("Import"), "advice": advice}
    return render(request, "error.html", context, status=400)
