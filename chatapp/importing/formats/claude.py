"""Claude's export. It names no models, and has only the text of files."""

from pathlib import PurePosixPath

from chatapp.importing.records import Cause, Chat, Entry, ExportError, File, Folder
from chatapp.importing.trees import Parts, tidied
from chatapp.importing.values import (
    Json,
    as_json,
    digest,
    inner,
    moment,
    number,
    objects,
    text,
)
from streaming.deltas import Reasoning, Text
from streaming.fences import code_block
from streaming.reasons import Reason

_CUT = {
    "user_canceled": Reason.USER_CANCEL,
    "max_tokens": Reason.LENGTH,
    "refusal": Reason.CONTENT_FILTER,
    "error": Reason.UPSTREAM_ERROR,
}
_KNOWN_BLOCKS = {
    "text",
    "voice_note",
    "thinking",
    "tool_use",
    "tool_result",
    "injected_prompt_block",  # which is never shown
}
_PLACEHOLDER = "```\nThis block is not supported on your current device yet.\n```"


def chat(record: Json) -> Chat:
    if not isinstance(record["chat_messages"] or [], list):
        raise ExportError(Cause.BAD_CHAT)
    nodes: list[Entry] = []
    for message in objects(record, "chat_messages"):
        node = _entry(message, len(nodes), text(record, "model") or "Claude")
        previous = nodes[-1].key if nodes else None
        node.parent = text(message, "parent_message_uuid") or previous
        nodes.append(node)
    entries, shown = tidied(nodes, text(record, "current_leaf_message_uuid"))
    named = inner(record, "project")
    project = text(record, "project_uuid") or text(named, "uuid")
    return Chat(
        f"claude:{text(record, 'uuid') or digest(e.key for e in entries[:1])}",
        text(record, "name"),
        entries,
        moment(record.get("created_at")),
        moment(record.get("updated_at")),
        shown,
        is_pinned=bool(record.get("is_starred")),
        folder=Folder(f"claude:{project}", text(named, "name")) if project else None,
    )


def project(record: Json) -> Folder:
    key = f"claude:{text(record, 'uuid')}"
    files = [
        File(f"{key}:{place}", text(doc, "filename"), text=text(doc, "content"))
        for place, doc in enumerate(objects(record, "docs"))
    ]
    instructions, made = text(record, "prompt_template"), record.get("created_at")
    return Folder(key, text(record, "name"), instructions, files, moment(made))


def _entry(message: Json, place: int, model: str) -> Entry:
    key = text(message, "uuid") or digest([place, message.get("text")])
    sender, parts = text(message, "sender"), Parts()
    entry = Entry(key, None, sender != "human", [], moment(message.get("created_at")))
    if sender not in ("human", "assistant"):
        return entry
    blocks = _blocks(message)
    found = (page for block in blocks for page in objects(block, "content"))
    titles = {text(page, "url"): text(page, "title") for page in found}
    for before, block in zip([{}, *blocks], blocks, strict=False):
        # A citation cuts an answer's text into blocks, even in the middle of a line.
        is_cited = bool(objects(before, "citations") or objects(block, "citations"))
        runs_on = is_cited and before.get("type") == "text"
        _add_block(parts, block, titles, runs_on=runs_on)
    entry.content, entry.files = parts.content, _files(message, key)
    if entry.is_answer:
        entry.model, entry.reason = model, _CUT.get(text(message, "stop_reason"), "")
    return entry


def _blocks(message: Json) -> list[Json]:
    """Its plain `text` stands in where it has no block of a type that is known."""
    blocks = objects(message, "content")
    if any(text(block, "type") in _KNOWN_BLOCKS for block in blocks):
        return blocks
    return [{"type": "text", "text": text(message, "text").replace(_PLACEHOLDER, "")}]


def _add_block(
    parts: Parts, block: Json, titles: dict[str, str], *, runs_on: bool
) -> None:
    match block.get("type"):
        case "text" | "voice_note":
            words = text(block, "text")
            start = parts.add(Text(words), runs_on=runs_on)
            for citation in objects(block, "citations"):
                page = inner(citation, "details") | citation
                url, end = text(page, "url"), number(citation, "end_index")
                at = start + min(end or len(words), len(words))
                parts.cite(url, text(page, "title") or titles.get(url, ""), at)
        case "thinking":
            summaries = (text(it, "summary") for it in objects(block, "summaries"))
            thought = text(block, "thinking") or "\n\n".join(summaries)
            parts.add(Reasoning(thought, _ms_of(block)))
        case "tool_use":
            _add_use(parts, block)
        case "tool_result":
            results = (text(it, "title", "text") for it in objects(block, "content"))
            parts.add_step("\n".join(results))


def _ms_of(block: Json) -> int:
    start, stop = (moment(block.get(f"{it}_timestamp")) for it in ("start", "stop"))
    return max(0, int((stop - start).total_seconds() * 1000)) if start and stop else 0


def _add_use(parts: Parts, block: Json) -> None:
    """An artifact is a part of the answer. Other calls go with the reasoning."""
    given = inner(block, "input")
    written = text(given, "content", "file_text")
    if written and block.get("name") in ("artifacts", "create_file"):
        suffix = PurePosixPath(text(given, "path")).suffix[1:]
        kind = (
            text(given, "language") or suffix or text(given, "type").rpartition("/")[2]
        )
        parts.add(Text(code_block(written, kind.rpartition(".")[2])))
    else:
        parts.add_step(f"{text(block, 'name')} {as_json(given)}")


def _files(message: Json, key: str) -> list[File]:
    texts = [
        (text(it, "file_name"), text(it, "extracted_content"))
        for it in objects(message, "attachments")
    ]
    named = {name for name, _ in texts}
    others = (text(it, "file_name") for it in objects(message, "files"))
    texts += [(name, "") for name in others if name not in named]
    return [
        File(f"claude:{key}:{place}", name or "pasted", text=words)
        for place, (name, words) in enumerate(texts)
    ]
