"""ChatGPT's export. An answer is a chain of nodes: thoughts, tools, and then words."""

import json
import re
from contextlib import suppress
from itertools import chain

from chatapp.importing.records import Cause, Chat, Entry, ExportError, File, Folder
from chatapp.importing.trees import Parts, tidied
from chatapp.importing.values import Json, digest, inner, moment, number, objects, text
from streaming.deltas import Picture, Reasoning, Text
from streaming.fences import code_block
from streaming.reasons import Reason

# A citation or a widget, in private-use characters or, in older chats, in brackets.
_REFERENCE = re.compile(
    "\ue200[^\ue200\ue201]*\ue201|【[^【】]*†[^【】]*】"
    r"|(?:&#8203;)?:contentReference\[oaicite:\d+]\{index=\d+}"
)
_WRITING = re.compile(r"(?ms)^:::writing\{[^\n]*\n(.*?)\n:::$")  # around a draft
_STRAY = re.compile("[\ue200-\ue206]")
_CUT = {
    "interrupted": Reason.USER_CANCEL,
    "max_tokens": Reason.LENGTH,
    "content_filter": Reason.CONTENT_FILTER,
}
_NEVER_SHOWN = {"user_editable_context", "model_editable_context"}


def chat(record: Json) -> Chat:
    if not isinstance(record.get("mapping") or {}, dict):
        raise ExportError(Cause.BAD_CHAT)
    model = text(record, "default_model_slug") or "ChatGPT"
    nodes = [_entry(key, node, model) for key, node in inner(record, "mapping").items()]
    entries, shown = tidied(nodes, text(record, "current_node"))
    key = text(record, "conversation_id", "id") or digest(e.key for e in entries[:1])
    project = text(record, "gizmo_id", "conversation_template_id")
    return Chat(
        f"chatgpt:{key}",
        text(record, "title"),
        entries,
        moment(record.get("create_time")),
        moment(record.get("update_time")),
        shown,
        is_pinned=bool(record.get("is_starred") or record.get("pinned_time")),
        folder=Folder(f"chatgpt:{project}") if project.startswith("g-p-") else None,
    )


def _entry(key: str, node: Json, usual_model: str) -> Entry:
    message = inner(node, "message")
    role, facts = text(inner(message, "author"), "role"), inner(message, "metadata")
    entry = Entry(key, text(node, "parent") or None, role != "user", [])
    entry.created_at = moment(message.get("create_time"))
    if role not in ("user", "assistant", "tool") or _is_hidden(message):
        return entry
    parts, content = Parts(), inner(message, "content")
    if role == "tool" or text(message, "recipient") not in ("", "all"):
        _add_step(parts, message)
    else:
        _add_words(parts, content, facts if role == "assistant" else None)
    entry.files = _files(content, facts)
    if entry.is_answer:
        for file in entry.files:
            parts.add(Picture(file.key))
    if role == "assistant":
        entry.model, entry.reason = (
            text(facts, "model_slug") or usual_model,
            _cut(message),
        )
    entry.content = parts.content
    if text(content, "content_type") == "reasoning_recap":
        ms = 1000 * number(facts, "finished_duration_sec")
        entry.content = [Reasoning("", ms)] if ms else []
    return entry


def _is_hidden(message: Json) -> bool:
    facts = inner(message, "metadata")
    return bool(
        facts.get("is_visually_hidden_from_conversation")
        or facts.get("is_user_system_message")
        or text(inner(message, "content"), "content_type") in _NEVER_SHOWN
    )


def _cut(message: Json) -> str:
    finish = text(inner(inner(message, "metadata"), "finish_details"), "type")
    is_unfinished = text(message, "status") in (
        "in_progress",
        "finished_partial_completion",
    )
    return _CUT.get(finish, Reason.UPSTREAM_CLOSED if is_unfinished else "")


def _words_of(content: Json) -> str:
    """A voice chat's are in objects among the parts."""
    pieces = (
        part if isinstance(part, str) else text(part, "text")
        for part in content.get("parts") or []
        if isinstance(part, str | dict)
    )
    return "\n\n".join(filter(None, pieces)) or text(content, "text", "result")


def _add_words(parts: Parts, content: Json, answers_facts: Json | None) -> None:
    for thought in objects(content, "thoughts"):
        parts.add(Reasoning(text(thought, "content", "summary")))
    words = _words_of(content)
    if text(content, "content_type") == "code":
        words = code_block(words, text(content, "language").replace("unknown", ""))
    if answers_facts is None:
        parts.add(Text(words))
    else:
        _add_cited(parts, words, answers_facts)


def _add_cited(parts: Parts, words: str, facts: Json) -> None:
    references = {
        text(it, "matched_text"): it for it in objects(facts, "content_references")
    }
    for old in objects(facts, "citations"):
        matched = words[number(old, "start_ix") : number(old, "end_ix")]
        if not _pages(references.get(matched, {})):
            references[matched] = inner(old, "metadata")
    words, plain, done, places = _WRITING.sub(r"\1", words), "", 0, {}
    for marker in _REFERENCE.finditer(words):
        plain += _STRAY.sub("", words[done : marker.start()])
        reference, done = references.get(marker[0], {}), marker.end()
        if _pages(reference) and "\ue200entity" not in marker[0]:
            plain = plain.rstrip(" ")
            places[len(plain), marker[0]] = reference
        else:
            plain += text(reference, "name", "alt") or _entity_name(marker[0])
    parts.add(Text(plain + _STRAY.sub("", words[done:])))
    for (at, _), reference in places.items():
        for page in _pages(reference):
            parts.cite(text(page, "url"), text(page, "title"), at)
    placed = {text(page, "url") for it in places.values() for page in _pages(it)}
    for page in chain.from_iterable(map(_pages, references.values())):
        if text(page, "url") not in placed:
            parts.cite(text(page, "url"), text(page, "title"))


def _pages(reference: Json) -> list[Json]:
    items = objects(reference, "items") + objects(reference, "sources")
    more = [page for item in items for page in objects(item, "supporting_websites")]
    if reference.get("type") == "file":  # one of the user's own
        return [{"url": text(reference, "name")}]
    return [page for page in (reference, *items, *more) if text(page, "url")]


def _entity_name(marker: str) -> str:
    """As in entity["city", "Paris", 0], which stands for a word of the sentence."""
    name = re.match('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"', marker)
    return name[1] if name else ""


def _add_step(parts: Parts, message: Json) -> None:
    """A canvas is a part of the answer. Other tools' steps count as reasoning."""
    words = _words_of(inner(message, "content"))
    if text(message, "recipient").startswith("canmore."):
        with suppress(ValueError, AttributeError):
            canvas = json.loads(words)
            kind, _, language = text(canvas, "type").partition("/")
            if written := text(canvas, "content"):
                parts.add(
                    Text(code_block(written, language) if kind == "code" else written)
                )
                return
    parts.add_step(words)


def _files(content: Json, facts: Json) -> list[File]:
    names = {text(it, "id"): text(it, "name") for it in objects(facts, "attachments")}
    for part in objects(content, "parts"):
        if part.get("content_type") == "image_asset_pointer":
            names.setdefault(text(part, "asset_pointer").rpartition("//")[2], "")
    for output in objects(inner(facts, "aggregate_result"), "messages"):  # a chart
        names.setdefault(text(output, "image_url").rpartition("//")[2], "")
    return [
        File(f"chatgpt:{id_}", name, member=id_) for id_, name in names.items() if id_
    ]
