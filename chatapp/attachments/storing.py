"""Putting a file in, and taking it out. A long one takes many short transactions."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from uuid import uuid4

from django.core.files.base import ContentFile, File
from django.core.files.uploadedfile import UploadedFile
from django.db import DatabaseError
from django.db.models import QuerySet

from chatapp import disk, limits
from chatapp.accounts.models import User
from chatapp.attachments.finding import file_term
from chatapp.attachments.models import Attachment, Passage
from chatapp.attachments.reading import read_upload
from chatapp.attachments.results import CleanImage, CutDocument, Piece
from chatapp.connections import taking_turns
from streaming.documents import Unit, tokens_in
from streaming.text import storable


def store(
    owner: User, name: str, upload: "UploadedFile[bytes]", language: str = ""
) -> Attachment:
    """A ValidationError says why it is refused."""
    content = read_upload(owner.id, name, upload, language)
    return keep(Attachment(owner=owner), name, upload, content)


def keep(
    file: Attachment,
    name: str,
    upload: "UploadedFile[bytes] | None",
    content: CleanImage | CutDocument,
) -> Attachment:
    """Fill a new row with an upload that has been read. An image needs no original."""
    file.name = storable(name)[-limits.FILE_NAME_CHARS :]
    file.caveats = [list(caveat) for caveat in content.caveats]
    if isinstance(content, CleanImage):
        file.is_image = True
        file.unit, file.page_count = Unit.TILE, len(content.tiles) or 1
        _save(file, ContentFile(content.jpeg), (), dict(enumerate(content.tiles, 1)))
        return file
    assert upload is not None
    pieces = content.pieces
    file.is_image = False
    file.unit, file.page_count = content.unit, pieces[-1].page
    file.passage_count = len(pieces)
    file.text_tokens = sum(tokens_in(piece.text) for piece in pieces)
    pictures = {piece.page: piece.jpeg for piece in pieces if piece.jpeg}
    _save(file, upload, pieces, pictures)
    return file


def duplicate(original: Attachment, owner: User) -> Attachment:
    """One that outlasts the original and its owner."""
    file = Attachment.objects.get(id=original.id)
    file.id, file.owner, file._state.adding = uuid4(), owner, True
    with original.file.open("rb") as data, _writing(file, File(data)):
        for page in file.pictured:
            shutil.copyfile(original.picture_path(page), file.picture_path(page))
        file.save()
        _copy_passages(original, file)
    return file


def _copy_passages(original: Attachment, file: Attachment) -> None:
    for start in range(0, original.passage_count, limits.PASSAGES_PER_WRITE):
        rows = list(
            original.passages.filter(number__gte=start)[: limits.PASSAGES_PER_WRITE]
        )
        for row in rows:
            row.pk, row.attachment = None, file
            row.terms = row.terms.replace(file_term(original.id), file_term(file.id), 1)
        with taking_turns():
            Passage.objects.bulk_create(rows)


def _save(
    file: Attachment,
    data: "File[bytes]",
    pieces: Sequence[Piece],
    pictures: Mapping[int, bytes],
) -> None:
    """Its id is told to nobody until this is done."""
    file.pictured = list(pictures)
    with _writing(file, data):
        for page, jpeg in pictures.items():
            file.picture_path(page).write_bytes(jpeg)
        file.save()
        for start in range(0, len(pieces), limits.PASSAGES_PER_WRITE):
            some = enumerate(pieces[start : start + limits.PASSAGES_PER_WRITE], start)
            rows = [_row(file, number, piece) for number, piece in some]
            with taking_turns():
                Passage.objects.bulk_create(rows)


@contextmanager
def _writing(file: Attachment, data: "File[bytes]") -> Iterator[None]:
    """Write the data. If the disk fills, now or inside the block, take it all back."""
    storage = file.file.storage
    # Named first, so that half a file can be found.
    name = storage.get_available_name(file.file.field.generate_filename(file, "upload"))
    file.file = name
    try:
        file.file = storage.save(name, data)
        yield
    except (OSError, DatabaseError) as error:
        if disk.is_full(error):
            _take_back(file)
        raise


def _take_back(file: Attachment) -> None:
    for page in file.pictured:
        file.picture_path(page).unlink(missing_ok=True)
    file.file.delete(save=False)
    if not file._state.adding:
        with suppress(DatabaseError):  # then it goes later, as any unsent file does
            discard(Attachment.objects.filter(id=file.id))


def _row(file: Attachment, number: int, piece: Piece) -> Passage:
    return Passage(
        attachment=file,
        number=number,
        page=piece.page,
        per_page=piece.per_page,
        is_scan=piece.is_scan,
        has_picture=bool(piece.jpeg),
        text=piece.text,
        terms=f"{file_term(file.id)} {piece.terms}",
    )


def discard(files: QuerySet[Attachment]) -> None:
    """Call it outside any transaction."""
    for file in files:
        step = limits.PASSAGES_PER_WRITE
        # From the end, so that what a crash leaves is still the file's opening.
        for start in reversed(range(step, file.passage_count, step)):
            with taking_turns():
                file.passages.filter(number__gte=start).delete()
        file.delete()
