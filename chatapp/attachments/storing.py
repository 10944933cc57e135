"""Putting a file in, and taking it out. A long one takes many short transactions."""

import shutil
from collections.abc import Mapping, Sequence
from uuid import uuid4

from django.core.files.base import ContentFile, File
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from chatapp import limits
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
        file.is_image, file.file = True, ContentFile(content.jpeg, name="upload")
        file.unit, file.page_count = Unit.TILE, len(content.tiles) or 1
        _save(file, (), dict(enumerate(content.tiles, 1)))
        return file
    pieces = content.pieces
    file.is_image, file.file = False, upload
    file.unit, file.page_count = content.unit, pieces[-1].page
    file.passage_count = len(pieces)
    file.text_tokens = sum(tokens_in(piece.text) for piece in pieces)
    _save(file, pieces, {piece.page: piece.jpeg for piece in pieces if piece.jpeg})
    return file


def duplicate(original: Attachment, owner: User) -> Attachment:
    """One that outlasts the original and its owner."""
    file = Attachment.objects.get(id=original.id)
    file.id, file.owner, file._state.adding = uuid4(), owner, True
    with original.file.open("rb") as data:
        file.file = File(data, name="upload")
        file.save()
    for page in file.pictured:
        shutil.copyfile(original.picture_path(page), file.picture_path(page))
    for start in range(0, original.passage_count, limits.PASSAGES_PER_WRITE):
        rows = list(
            original.passages.filter(number__gte=start)[: limits.PASSAGES_PER_WRITE]
        )
        for row in rows:
            row.pk, row.attachment = None, file
            row.terms = row.terms.replace(file_term(original.id), file_term(file.id), 1)
        with taking_turns():
            Passage.objects.bulk_create(rows)
    return file


def _save(
    file: Attachment, pieces: Sequence[Piece], pictures: Mapping[int, bytes]
) -> None:
    """Its id is told to nobody until this is done."""
    file.pictured = list(pictures)
    file.save()
    for page, jpeg in pictures.items():
        file.picture_path(page).write_bytes(jpeg)
    for start in range(0, len(pieces), limits.PASSAGES_PER_WRITE):
        some = enumerate(pieces[start : start + limits.PASSAGES_PER_WRITE], start)
        rows = [_row(file, number, piece) for number, piece in some]
        with taking_turns():
            Passage.objects.bulk_create(rows)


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
