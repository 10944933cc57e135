"""Everything of a user's as a zip: the JSON export, and each file under its id."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from django.db.models import Q, QuerySet
from django.utils import timezone

from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.chat import export
from chatapp.chat.models import Origin
from streaming.limits import KIB

_PIECE_BYTES = 256 * KIB


class _Outlet(io.RawIOBase):
    """It cannot seek, so zipfile writes each byte once and in order."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        taken, self.pieces = b"".join(self.pieces), []
        return taken


def everything_as_zip(user: User) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        for name, method, pieces in _members(user):
            info = zipfile.ZipInfo(name, timezone.localtime().timetuple()[:6])
            info.compress_type = method
            with archive.open(info, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    yield outlet.take()
    yield outlet.take()


def _members(user: User) -> Iterator[tuple[str, int, Iterable[bytes]]]:
    chats = map(str.encode, export.everything_as_json(user))
    yield "holdfast.json", zipfile.ZIP_DEFLATED, chats
    for file in _named_files(user).only("id", "owner", "file"):
        if (path := Path(file.file.path)).exists():
            # Pictures and Office files are packed already.
            yield f"files/{file.id}", zipfile.ZIP_STORED, _pieces(path)


def _named_files(user: User) -> QuerySet[Attachment]:
    """Those that the JSON names, so none that only a draft or an API chat has."""
    in_a_chat = Q(messages__conversation__origin=Origin.PAGE)
    in_a_project = Q(projects__owner=user)
    ids = user.attachments.filter(in_a_chat | in_a_project).values("id")
    return Attachment.objects.filter(id__in=ids)


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            yield piece
