"""Putting a file in, and taking it out. A long one takes many short transactions."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.db import connection, transaction
from django.db.models import QuerySet

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.finding import file_term
from chatapp.attachments.models import Attachment, Passage
from chatapp.attachments.reading import read_upload
from chatapp.attachments.results import Caveat, CleanImage, Piece
from streaming.documents import Unit, tokens_in
from streaming.text import storable


def store(
    owner: User, name: str, upload: "UploadedFile[bytes]", language: str = ""
) -> Attachment:
    """A ValidationError says why it is refused."""
    content = read_upload(owner.id, name, upload, language)
    if isinstance(content, CleanImage):
        return keep_image(owner.id, name, content)
    pieces = content.pieces
    file = _new_file(owner.id, name, content.caveats)
    file.is_image, file.file = False, upload
    file.unit, file.page_count = content.unit, pieces[-1].page
    file.passage_count = len(pieces)
    file.text_tokens = sum(tokens_in(piece.text) for piece in pieces)
    _save(file, pieces, {piece.page: piece.jpeg for piece in pieces if piece.jpeg})
    return file


def keep_image(owner_id: int, name: str, image: CleanImage) -> Attachment:
    file = _new_file(owner_id, name, image.caveats)
    file.is_image, file.file = True, ContentFile(image.jpeg, name="upload")
    file.unit, file.page_count = Unit.TILE, len(image.tiles) or 1
    _save(file, (), dict(enumerate(image.tiles, 1)))
    return file


def _new_file(owner_id: int, name: str, caveats: Sequence[Caveat]) -> Attachment:
    return Attachment(
        owner_id=owner_id,
        name=storable(name)[-limits.FILE_NAME_CHARS :],
        caveats=[list(caveat) for caveat in caveats],
    )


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
        with _taking_turns():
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
            with _taking_turns():
                file.passages.filter(number__gte=start).delete()
        file.delete()


@contextmanager
def _taking_turns() -> Iterator[None]:
    """SQLite's waiters only poll its lock, so it rests as long as it was held."""
    with transaction.atomic():
        started = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep(time.monotonic() - started)
