"""The files in an export: a zip, a folder, or one file by itself.

A zip is read where it lies. No name in it is ever used as a path.
"""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from chatapp import limits
from chatapp.importing.json_stream import Opener
from chatapp.importing.records import Cause, ExportError

BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)

_CHATS = re.compile(r"(conversations(-\d+)?|holdfast)\.json")
_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}  # the others unpack unbounded


class Member(NamedTuple):
    path: PurePosixPath
    size: int
    packed: int
    open: Opener

    @property
    def name(self) -> str:
        return self.path.name


class Contents(NamedTuple):
    members: list[Member]
    json_files: list[Member]  # projects first, so that their chats find them


def contents_of(path: Path, closing: ExitStack, scratch: Path) -> Contents:
    if path.is_dir():
        files = sorted(it for it in path.rglob("*") if it.is_file())
        members = [_on_disk(it) for it in files if not it.name.startswith("._")]
    elif _starts_as_zip(path):
        members = list(_in_zip(closing.enter_context(path.open("rb"))))
    else:
        return Contents([_on_disk(path)], [_on_disk(path)])
    size = sum(it.size for it in members) if path.is_dir() else path.stat().st_size
    if not any(_CHATS.fullmatch(it.name) for it in members):
        members += _in_inner_zips(members, size, closing, scratch)
    json_files = _json_files(members)
    _check_size(members, size * limits.IMPORT_RATIO)
    packed = sum(it.packed for it in json_files)
    _check_size(json_files, packed * limits.IMPORT_RATIO)
    return Contents(members, json_files)


def _starts_as_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def _on_disk(path: Path) -> Member:
    def open_() -> IO[bytes]:
        return path.open("rb")

    size = path.stat().st_size
    return Member(PurePosixPath(path.as_posix()), size, size, open_)


def _in_zip(file: IO[bytes]) -> Iterator[Member]:
    try:
        archive = zipfile.ZipFile(file)
    except (*BROKEN_ZIP, ValueError):
        raise ExportError(Cause.DAMAGED) from None
    for it in archive.infolist():
        if it.flag_bits & 1 or it.compress_type not in _METHODS:
            raise ExportError(Cause.LOCKED)
        if it.header_offset < 0:
            raise ExportError(Cause.DAMAGED)
        path = PurePosixPath(it.filename.replace("\\", "/"))
        # Those with a dot and an underscore are macOS's own.
        if not (it.filename.endswith("/") or path.name.startswith("._")):
            opener = partial(archive.open, it)
            yield Member(path, it.file_size, it.compress_size, opener)


def _in_inner_zips(
    members: list[Member], size: int, closing: ExitStack, scratch: Path
) -> list[Member]:
    """OpenAI's privacy portal wraps the export so. Reading a zip needs a real file."""
    zips = [it for it in members if it.name.endswith(".zip")]
    _check_size(zips, 2 * size)  # a zip hardly shrinks in another
    found: list[Member] = []
    for member in zips:
        copy = closing.enter_context(TemporaryFile(dir=scratch))  # noqa: SIM115
        try:
            with member.open() as packed:
                shutil.copyfileobj(packed, copy)
        except BROKEN_ZIP:
            raise ExportError(Cause.DAMAGED) from None
        found += _in_zip(copy)
    return found


def _check_size(members: list[Member], most_bytes: int) -> None:
    """By what the zip declares, which zipfile never reads past."""
    if sum(it.size for it in members) > max(most_bytes, limits.IMPORTED_CHAT_BYTES):
        raise ExportError(Cause.UNPACKS_TOO_FAR)


def _json_files(members: list[Member]) -> list[Member]:
    """Where the usual names are there, any other JSON is about the account."""
    found = [it for it in members if it.name.endswith((".json", ".jsonl", ".ndjson"))]
    if not found:
        raise ExportError(Cause.NOT_AN_EXPORT)
    if any(_CHATS.fullmatch(it.name) for it in found):
        found = [it for it in found if _CHATS.fullmatch(it.name) or _has_projects(it)]
    return sorted(found, key=lambda it: (not _has_projects(it), it.name))


def _has_projects(member: Member) -> bool:
    """Claude has had one file for all, and a file for each."""
    return member.name == "projects.json" or member.path.parent.name == "projects"
