"""Open WebUI's export. Older releases keep reasoning as markup in the text."""

import html
import re

from chatapp.importing.records import Cause, Chat, Entry, ExportError, File, Folder
from chatapp.importing.trees import Parts, tidied
from chatapp.importing.values import (
    Json,
    digest,
    inner,
    moment,
    number,
    objects,
    text,
    texts,
)
from streaming.deltas import Picture, Reasoning, Text
from streaming.reasons import Reason

_STEP = re.compile(
    r'<details type="(?:reasoning|tool_calls|code_interpreter)"[^>]*>\s*'
    r"(?:<summary>[^<]*</summary>)?(.*?)(?:</details>|\Z)"
    r"|\A\s*<think>(.*?)(?:</think>|\Z)",
    re.DOTALL,
)
_DURATION = re.compile(r'[^>]* duration="([0-9]{1,6})"')


def chat(record: Json) -> Chat:
    body = record.get("chat", record)
    if not isinstance(body, dict) or not isinstance(body.get("history") or {}, dict):
        raise ExportError(Cause.BAD_CHAT)
    history = inner(body, "history")
    model = next(iter(texts(body, "models")), "")
    tree = inner(history, "messages") or _chained(objects(body, "messages"))
    nodes = [_entry(key, message, model) for key, message in tree.items()]
    entries, shown = tidied(nodes, text(history, "currentId"))
    opening = [(e.key, e.created_at, e.content) for e in entries[:1]]
    folder, system = text(record, "folder_id"), text(inner(body, "params"), "system")
    name = text(record, "folder_name") or text(inner(record, "folder"), "name")
    return Chat(
        f"open-webui:{text(record, 'id') or digest(opening)}",
        text(record, "title") or text(body, "title"),
        entries,
        moment(record.get("created_at") or body.get("timestamp")),
        moment(record.get("updated_at")),
        shown,
        is_pinned=bool(record.get("pinned")),
        folder=Folder(f"open-webui:{folder}", name) if folder else None,
        setup={"instructions": system or text(body, "system")},
    )


def _chained(messages: list[Json]) -> Json:
    """The oldest exports have only a list."""
    return {
        str(place): message | {"parentId": str(place - 1)}
        for place, message in enumerate(messages)
    }


def _entry(key: str, message: Json, usual_model: str) -> Entry:
    role, parts = text(message, "role"), Parts()
    entry = Entry(key, text(message, "parentId") or None, role != "user", [])
    entry.created_at = moment(message.get("timestamp"))
    if role not in ("user", "assistant"):
        return entry
    entry.files = [_file(key, *it) for it in enumerate(objects(message, "files"))]
    if entry.is_answer:
        _add_answer(parts, message)
        for file in entry.files:
            parts.add(Picture(file.key))
        entry.model, entry.reason = text(message, "model") or usual_model, _cut(message)
        rating = inner(message, "annotation").get("rating")
        entry.rating = "good" if rating == 1 else "bad" if rating == -1 else ""
    else:
        parts.add(Text(_words_of(message)))
    entry.content = parts.content
    return entry


def _words_of(item: Json) -> str:
    blocks = objects(item, "content") or objects(item, "summary")
    return text(item, "content") or "".join(text(block, "text") for block in blocks)


def _add_answer(parts: Parts, message: Json) -> None:
    output, words = objects(message, "output"), _words_of(message)
    if not _STEP.search(words):
        for item in output:
            if item.get("type") == "reasoning":
                parts.add(Reasoning(_words_of(item), 1000 * number(item, "duration")))
    said = (_words_of(item) for item in output if item.get("type") == "message")
    words, done = words or "\n\n".join(said), 0
    for step in _STEP.finditer(words):
        parts.add(Text(words[done : step.start()].strip("\n")))
        thought = re.sub(r"(?m)^> ?", "", html.unescape(step[1] or "")) or step[2] or ""
        seconds = _DURATION.match(step[0])
        parts.add(Reasoning(thought.strip(), 1000 * int(seconds[1]) if seconds else 0))
        done = step.end()
    parts.add(Text(words[done:].lstrip("\n")))
    for source in objects(message, "sources") or objects(message, "citations"):
        named = inner(source, "source")
        for page in objects(source, "metadata") or [named]:
            url = text(page, "source", "url") or text(named, "url", "name")
            parts.cite(url, text(page, "title", "name"))


def _cut(message: Json) -> str:
    if message.get("error"):
        return Reason.UPSTREAM_ERROR
    if any(item.get("status") == "incomplete" for item in objects(message, "output")):
        return Reason.USER_CANCEL
    return Reason.UPSTREAM_CLOSED if message.get("done") is False else ""


def _file(message_key: str, place: int, file: Json) -> File:
    stored, url = inner(file, "file"), text(file, "url")
    return File(
        f"open-webui:{digest([message_key, place, url])}",
        text(file, "name") or text(stored, "filename"),
        base64=url.partition(",")[2] if url.startswith("data:") else "",
        text=text(inner(stored, "data"), "content") or text(file, "content"),
    )
