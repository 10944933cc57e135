"""Our own export. It is checked as any other is, since anyone can edit a file."""

import json
import re
from dataclasses import asdict, replace
from typing import Any

from chatapp.chat.export import FORMAT_VERSION
from chatapp.importing.records import (
    Cause,
    Chat,
    Entry,
    ExportError,
    File,
    Folder,
    Preferences,
)
from chatapp.importing.trees import in_order
from chatapp.importing.values import (
    Json,
    as_json,
    inner,
    moment,
    number,
    objects,
    text,
    texts,
)
from streaming import codec
from streaming.deltas import (
    Content,
    Data,
    Given,
    LeftOut,
    Picture,
    ProviderState,
    Reasoning,
    Source,
    ToolCall,
    WasReasoning,
    text_of,
)
from streaming.documents import Unit
from streaming.portions import Portion
from streaming.reasons import Reason
from streaming.structured.parsing import parse

PREFIX = "holdfast:"  # of a key, whose rest is the id in the export

_MOST_PASSAGES = 100_000  # more than any file has
_SETTLED = {"done", "denied", "skipped", "cancelled", "unknown"}


def preferences(head: Json) -> Preferences:
    if number(head, "version") > FORMAT_VERSION:
        raise ExportError(Cause.LATER_RELEASE)
    prompts = [(text(it, "name"), text(it, "text")) for it in objects(head, "prompts")]
    return Preferences(text(head, "instructions"), prompts)


def project(record: Json) -> Folder:
    return Folder(
        PREFIX + text(record, "id"),
        text(record, "name"),
        text(record, "instructions"),
        [*map(_file, objects(record, "files"))],
        moment(record.get("createdAt")),
        text(record, "model"),
        texts(record, "tools"),
        text(record, "group"),
    )


def chat(record: Json) -> Chat:
    record = json.loads(as_json(record))  # parts of it are stored as they are
    messages, folder = objects(record, "messages"), text(record, "project")
    schema = text(record, "schema")
    if not isinstance(json.loads(schema or "{}"), dict | bool):
        raise ExportError(Cause.BAD_CHAT)  # every later question would fail
    parameters = inner(record, "parameters").items()
    return Chat(
        PREFIX + text(record, "id"),
        text(record, "title"),
        in_order(map(_entry, messages)),
        moment(record.get("createdAt")),
        moment(record.get("activeAt")),
        next((str(it["id"]) for it in messages if it.get("shown")), None),
        is_pinned=bool(record.get("pinned")),
        # A project that a colleague has shared is not in the export.
        folder=Folder(PREFIX + folder, is_optional=True) if folder else None,
        setup={
            "instructions": text(record, "instructions"),
            "schema": schema,
            "tools": texts(record, "tools"),
            "parameters": {
                n: v for n, v in parameters if isinstance(v, str | int | float)
            },
        },
        queued=texts(record, "queued"),
    )


def _entry(message: Json) -> Entry:
    parts = map(_part, objects(message, "parts"))
    content: list[Content] = [
        p for p in parts if not isinstance(p, ProviderState | WasReasoning)
    ]
    is_answer = message.get("role") != "user"
    is_cut = is_answer and message.get("status") != "complete"
    made = sum(isinstance(part, ToolCall) for part in content)
    if not (is_cut or made) and any(isinstance(part, Data) for part in content):
        parse(text_of(content))  # a page counts on a complete answer's JSON
    return Entry(
        str(message["id"]),
        None if message.get("parent") is None else str(message["parent"]),
        is_answer,
        content,
        moment(message.get("createdAt")),
        text(message, "model"),
        (text(message, "reason")[:32] or Reason.SERVER_LOST) if is_cut else "",
        text(message, "rating") if message.get("rating") in ("good", "bad") else "",
        [*map(_file, objects(message, "attachments"))],
        [*map(_call, objects(message, "calls")[:made])],
    )


def _part(part: Json) -> Content:
    if not (text(part, "kind") and isinstance(part.get("text", ""), str)):
        raise ExportError(Cause.BAD_CHAT)
    if part["kind"] == Picture.kind:
        return Picture(_file(part).key)
    match content := codec.decode(part):
        case Reasoning():
            return replace(content, ms=number(part, "ms"))
        case ToolCall():
            return replace(content, id=text(part, "id"), name=text(part, "name"))
        case Source():
            return replace(
                content, title=text(part, "title"), at=number(part, "at") or None
            )
        case LeftOut():
            return LeftOut(tuple(texts(part, "omissions")))
        case Given():
            return Given(tuple(map(_portion, objects(part, "files"))))
    return content


def _portion(stored: Json) -> Json:
    """A page lists every number in these ranges."""
    portion = Portion.from_stored(stored)
    Unit(portion.unit)
    for spans in (portion.pages, portion.missing, portion.unseen, portion.passages):
        if sum(len(range(first, last + 1)) for first, last in spans) > _MOST_PASSAGES:
            raise ValueError("too many pages")
    caveats = [[str(gap), str(detail)] for gap, detail in portion.caveats]
    return asdict(replace(portion, id=PREFIX + portion.id, caveats=caveats))


def _call(call: Json) -> dict[str, Any]:
    """A call that was still to run never will."""
    state = text(call, "state")
    unsettled = "unknown" if state == "running" else "skipped"
    return {
        "state": state if state in _SETTLED else unsettled,
        "result": text(call, "result"),
        "is_error": bool(call.get("isError")),
        "sources": [
            [number(it, "number"), text(it, "url"), text(it, "title")]
            for it in objects(call, "sources")
        ],
    }


def _file(file: Json) -> File:
    id_ = re.sub(r"\A/attachments/|/\Z", "", text(file, "url"))
    return File(PREFIX + id_, text(file, "name"), member=id_, text=text(file, "text"))
