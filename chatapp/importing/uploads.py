"""An export on its way to the server. It comes in pieces, and is kept as a file."""

from datetime import timedelta
from uuid import UUID, uuid5

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.importing import wording
from chatapp.importing.json_stream import first_character
from chatapp.importing.models import JOB, Import, State, is_importing, short_name
from chatapp.importing.records import Cause
from chatapp.jobs import queue
from streaming.limits import KIB


def take_piece(
    user: User, form_id: UUID, piece: "UploadedFile[bytes]", offset: int, size: int
) -> bool:
    """True once the file is whole. A ValidationError says why it is refused.

    The form and the file name the import, so a piece that comes twice changes nothing.
    """
    name = short_name(piece.name or "")
    id_ = uuid5(form_id, f"{user.id}:{size}:{name}")
    run = Import.objects.filter(id=id_).first()
    if run and run.state != State.UPLOADING:
        return True
    if not offset:
        run = Import(id=id_, owner=user, name=name, state=State.UPLOADING)
        _begin(run, piece)
    if not (run and run.upload.exists() and offset <= run.upload.stat().st_size):
        raise ValidationError(
            gettext("Another upload has taken the place of this one. Start it again.")
        )
    received = _write(run, piece, offset)
    if received < size:
        row = Import.objects.filter(id=id_, state=State.UPLOADING)
        row.update(percent=100 * received // size, changed_at=timezone.now())
        return False
    hand_over(run, State.RUNNING)
    return True


@transaction.atomic
def hand_over(run: Import, state: State) -> None:
    """To a job, unless another request has just done so."""
    as_read = Import.objects.filter(id=run.id, state=run.state)
    if as_read.update(state=state, percent=0, changed_at=timezone.now()):
        queue.add(JOB, str(run.id), limits.IMPORT_ATTEMPTS)


def drop_abandoned() -> None:
    """Uploads that were never finished, and those whose job has been given up."""
    long_ago = timezone.now() - timedelta(seconds=limits.IMPORT_ABANDONED_SECONDS)
    unfinished = Import.objects.exclude(state=State.ENDED)
    for run in unfinished.filter(changed_at__lt=long_ago):
        if run.state == State.UPLOADING:
            run.delete()
        elif not run.is_working:
            run.give_up()


def _write(run: Import, piece: "UploadedFile[bytes]", offset: int) -> int:
    """Gives where it ends. An upload that fills the disk gives its room back."""
    try:
        with run.upload.open("r+b") as file:
            file.seek(offset)
            file.writelines(piece.chunks())
            return file.tell()
    except OSError:
        run.upload.unlink(missing_ok=True)
        raise


def _begin(run: Import, piece: "UploadedFile[bytes]") -> None:
    if is_importing(run.owner):
        raise ValidationError(gettext("Wait until your other import has ended."))
    opening = piece.read(KIB)
    if not (opening.startswith(b"PK") or first_character(opening) in (b"[", b"{")):
        raise ValidationError(wording.CAUSES[Cause.NOT_AN_EXPORT])
    others = run.owner.imports.exclude(id=run.id)
    others.filter(state=State.UPLOADING).delete()
    others.filter(state=State.ENDED, chats=None, made={}).delete()  # nothing to undo
    run.upload.touch(mode=0o600)
    Import.objects.bulk_create([run], ignore_conflicts=True)
