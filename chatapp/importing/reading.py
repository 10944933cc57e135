"""An export as its product gives it, read as records."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from chatapp import limits
from chatapp.importing import formats
from chatapp.importing.formats import holdfast
from chatapp.importing.json_stream import JsonFile
from chatapp.importing.members import BROKEN_ZIP, Contents, Member, contents_of
from chatapp.importing.records import Cause, ExportError, Problem, Record
from chatapp.importing.values import Head, Json, inner, text, texts

logger = logging.getLogger(__name__)

_ASSET_ID = re.compile(r"file[-_][A-Za-z0-9]+")  # how ChatGPT's files' names start
_FOREIGN = {Cause.NOT_A_CHAT, Cause.NOT_AN_EXPORT}


@contextmanager
def open_export(path: Path, scratch: Path) -> Iterator["Export"]:
    """Opening or reading it raises an ExportError if the whole file is at fault."""
    with ExitStack() as closing:
        yield Export(contents_of(path, closing, scratch))


class Export:
    def __init__(self, contents: Contents) -> None:
        self._json_files = contents.json_files
        self._total_bytes = sum(member.size for member in self._json_files)
        if self._total_bytes > limits.IMPORTED_JSON_BYTES:
            raise ExportError(Cause.UNPACKS_TOO_FAR)
        # Of two with one name, that nearest to the top counts.
        deepest_first = sorted(contents.members, key=lambda it: -len(it.path.parts))
        self._by_key = {_key_of(member.name): member for member in deepest_first}
        self._done_bytes = 0
        self._current: JsonFile | None = None

    @property
    def percent(self) -> int:
        read = self._done_bytes + (self._current.bytes_read if self._current else 0)
        return min(100, 100 * read // max(1, self._total_bytes))

    def records(self) -> Iterator[Record]:
        """Problems wait until something says that this is an export at all."""
        records, held = self._records(), []
        for record in records:
            held.append(record)
            if not (isinstance(record, Problem) and record.cause in _FOREIGN):
                break
            if len(held) > limits.IMPORT_PROBLEMS:
                raise ExportError(Cause.NOT_AN_EXPORT)
        else:
            if held:
                raise ExportError(Cause.NOT_AN_EXPORT)
        yield from held
        yield from records

    def file(self, key: str) -> bytes | None:
        """None if the export does not hold it, or it is too large for an upload."""
        member = self._by_key.get(key)
        if member and member.size <= limits.FILE_BYTES:
            with suppress(*BROKEN_ZIP), member.open() as file:
                return file.read(limits.FILE_BYTES)
        return None

    def name_of(self, key: str) -> str:
        """ChatGPT puts a file's name after its id, or else in a list of its own."""
        name = self._by_key[key].name if key in self._by_key else ""
        own = name.removeprefix(f"{key}-") if name.startswith(f"{key}-") else ""
        return text(self._asset_names, name).rpartition("/")[2] or own

    def _records(self) -> Iterator[Record]:
        for member in self._json_files:
            try:
                yield from self._records_in(member)
            except (ExportError, *BROKEN_ZIP) as error:
                cause = error.cause if isinstance(error, ExportError) else Cause.DAMAGED
                if len(self._json_files) == 1:
                    raise ExportError(cause) from None
                yield Problem(cause, member.name)  # the other shards still come in
            self._done_bytes += member.size
        shards = inner(self._small_json("export_manifest.json"), "logical_files")
        for name in texts(inner(shards, "conversations.json"), "files"):
            if name.rpartition("/")[2] not in self._by_key:
                yield Problem(Cause.MISSING_SHARD, name)

    def _records_in(self, member: Member) -> Iterator[Record]:
        self._current = JsonFile(member.open)
        for place, value in enumerate(self._current.records(), 1):
            yield _record(value, f"{member.name} #{place}")

    @cached_property
    def _asset_names(self) -> Json:
        return self._small_json("conversation_asset_file_names.json")

    def _small_json(self, name: str) -> Json:
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(self.file(name) or "{}"), dict):
                return value
        return {}


def _key_of(name: str) -> str:
    asset = _ASSET_ID.match(name)
    return asset[0] if asset else name


def _record(value: Any, place: str) -> Record:
    if isinstance(value, Head):
        return holdfast.preferences(value.fields)
    if not isinstance(value, dict):
        return Problem(Cause.NOT_A_CHAT, place)
    if "data_files" in value:
        raise ExportError(Cause.MANIFEST)
    name = text(value, "title", "name") or place
    try:
        return formats.read(value) or Problem(Cause.NOT_A_CHAT, name)
    except Exception as error:  # whatever one chat holds, the rest come in
        logger.info("a chat could not be read", extra={"error": type(error).__name__})
        return Problem(Cause.BAD_CHAT, name)
