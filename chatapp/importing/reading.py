"""An export as its product gives it: a zip, a folder, or a file of JSON."""

import json
import logging
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, Self

from chatapp import limits
from chatapp.chat.export import FORMAT_VERSION
from chatapp.importing import formats
from chatapp.importing.formats import holdfast
from chatapp.importing.json_stream import JsonFile, Opener
from chatapp.importing.records import Cause, ExportError, Problem, Record
from chatapp.importing.values import Json, inner, number, text, texts

logger = logging.getLogger(__name__)

_USUAL_NAME = re.compile(r"(conversations(-\d+)?|projects|holdfast)\.json")
_ASSET_ID = re.compile(r"file[-_][A-Za-z0-9]+")  # how ChatGPT's files' names start
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


class _Member(NamedTuple):
    name: str  # without its folder, and never used as a path
    size: int
    packed: int
    open: Opener


class Export:
    """Opening or reading it raises an ExportError if the whole file is at fault."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._closing = ExitStack()
        self._done_bytes = 0
        self._current: JsonFile | None = None

    def __enter__(self) -> Self:
        members = list(self._members())
        self._chats = _chat_files(members) if self._is_archive else members
        self._total_bytes = sum(member.size for member in self._chats)
        self._by_name = {_key_of(member.name): member for member in members}
        packed = sum(member.packed for member in self._chats)
        most = max(limits.IMPORTED_CHAT_BYTES, packed * limits.IMPORT_RATIO)
        if self._total_bytes > min(most, limits.IMPORTED_JSON_BYTES):
            raise ExportError(Cause.UNPACKS_TOO_FAR)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @property
    def percent(self) -> int:
        read = self._done_bytes + (self._current.bytes_read if self._current else 0)
        return min(100, 100 * read // max(1, self._total_bytes))

    def records(self) -> Iterator[Record]:
        """Until a record is known, nothing says that this is an export at all."""
        is_known, unknown = False, []
        for member in self._chats:
            self._current = JsonFile(member.open)
            try:
                for place, value in enumerate(self._current.records(), 1):
                    record = _record(value, f"{member.name} #{place}")
                    is_known = is_known or record is not None
                    unknown += [] if record else [f"{member.name} #{place}"]
                    if not is_known and len(unknown) > limits.IMPORT_PROBLEMS:
                        raise ExportError(Cause.NOT_AN_EXPORT)
                    if is_known:
                        yield from (Problem(Cause.BAD_CHAT, name) for name in unknown)
                        unknown.clear()
                        yield from [record] if record else []
            except (ExportError, *_BROKEN_ZIP) as error:
                cause = error.cause if isinstance(error, ExportError) else Cause.DAMAGED
                if len(self._chats) == 1:
                    raise ExportError(cause) from None
                is_known = is_known or cause is Cause.DAMAGED
                yield Problem(cause, member.name)  # the other shards still come in
            self._done_bytes += member.size
        if unknown and not is_known:
            raise ExportError(Cause.NOT_AN_EXPORT)
        yield from (
            Problem(Cause.MISSING_SHARD, name) for name in self._missing_shards()
        )

    def file(self, key: str) -> bytes | None:
        """None if the export does not hold it, or it is too large for an upload."""
        member = self._by_name.get(key)
        if member and member.size <= limits.FILE_BYTES:
            with suppress(*_BROKEN_ZIP), member.open() as file:
                return file.read(limits.FILE_BYTES)
        return None

    def _members(self) -> Iterator[_Member]:
        path = self._path
        self._is_archive = path.is_dir() or _starts_as_zip(path)
        if path.is_dir():
            yield from map(_on_disk, sorted(p for p in path.rglob("*") if p.is_file()))
        elif self._is_archive:
            yield from self._in_zip()
        else:
            yield _on_disk(path)

    def _in_zip(self) -> Iterator[_Member]:
        try:
            archive = self._closing.enter_context(zipfile.ZipFile(self._path))
        except _BROKEN_ZIP:
            raise ExportError(Cause.DAMAGED) from None
        for it in archive.infolist():
            if it.flag_bits & 1:
                raise ExportError(Cause.LOCKED)
            name = PurePosixPath(it.filename.replace("\\", "/")).name
            if not (it.is_dir() or name.startswith("._")):  # those are macOS's own
                yield _Member(
                    name, it.file_size, it.compress_size, partial(archive.open, it)
                )

    def _missing_shards(self) -> list[str]:
        with suppress(ValueError, AttributeError):
            manifest = json.loads(self.file("export_manifest.json") or "{}")
            shards = inner(inner(manifest, "logical_files"), "conversations.json")
            return [
                name for name in texts(shards, "files") if name not in self._by_name
            ]
        return []


def _starts_as_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def _on_disk(path: Path) -> _Member:
    def open_() -> IO[bytes]:
        return path.open("rb")

    return _Member(path.name, path.stat().st_size, path.stat().st_size, open_)


def _key_of(name: str) -> str:
    asset = _ASSET_ID.match(name)
    return asset[0] if asset else name


def _chat_files(members: list[_Member]) -> list[_Member]:
    """Projects come first, so that their chats find them."""
    usual = [it for it in members if _USUAL_NAME.fullmatch(it.name)]
    any_json = [
        it for it in members if it.name.endswith((".json", ".jsonl", ".ndjson"))
    ]
    if not (usual or any_json):
        has_zips = any(it.name.endswith(".zip") for it in members)
        raise ExportError(Cause.ZIP_IN_ZIP if has_zips else Cause.NOT_AN_EXPORT)
    return sorted(
        usual or any_json, key=lambda it: (it.name != "projects.json", it.name)
    )


def _record(value: Any, place: str) -> Record | None:
    if not isinstance(value, dict):
        return None
    if "data_files" in value:
        raise ExportError(Cause.MANIFEST)
    if value.get("conversations") == []:
        return _head(value)
    try:
        return formats.read(value)
    except Exception as error:  # whatever one chat holds, the rest come in
        logger.info("a chat could not be read", extra={"error": type(error).__name__})
        return Problem(Cause.BAD_CHAT, text(value, "title", "name") or place)


def _head(head: Json) -> Record:
    if number(head, "version") > FORMAT_VERSION:
        raise ExportError(Cause.LATER_RELEASE)
    return holdfast.preferences(head)
