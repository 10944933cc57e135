"""Parts and chunks as they are stored. This format outlives any class or export.

Fields may be added here, with defaults, but none may be renamed or removed. What a
later release has stored is kept as it is, and shown as a placeholder.
"""

from typing import Any

from streaming.deltas import (
    Content,
    Data,
    Given,
    LeftOut,
    Picture,
    Problem,
    ProviderState,
    Reasoning,
    Search,
    Source,
    Text,
    ToolCall,
    Trimmed,
    Unknown,
    WasReasoning,
)

Stored = dict[str, Any]


def encode(content: Content) -> Stored:
    match content:
        case Text(text):
            return {"kind": "text", "text": text}
        case Reasoning(text, ms):
            return {"kind": "reasoning", "text": text, "ms": ms}
        case Data(text):
            return {"kind": "data", "text": text}
        case ToolCall(text, index, id_, name):
            call = {"index": index, "id": id_, "name": name}
            return {"kind": "tool-call", "text": text, **call}
        case Search(text):
            return {"kind": "search", "text": text}
        case Source(number, url, title, at):
            page = {"number": number, "url": url, "title": title}
            return {"kind": "source", **page, "at": at, "text": ""}
        case Picture(file_id):
            return {"kind": "picture", "file": file_id, "text": ""}
        case Trimmed():
            return {"kind": "trimmed", "text": ""}
        case LeftOut(omissions):
            return {"kind": "left-out", "omissions": list(omissions), "text": ""}
        case Given(files):
            return {"kind": "given", "files": list(files), "text": ""}
        case Problem(problem):
            return {"kind": "problem", "problem": problem, "text": ""}
        case ProviderState(text):
            return {"kind": "echo", "text": text}
        case WasReasoning(chars):
            return {"kind": "was-reasoning", "chars": chars, "text": ""}
        case Unknown(stored):
            return stored


def decode(stored: Stored) -> Content:
    """Fields that this release does not know are passed over."""
    match stored:
        case {"kind": "text", "text": str(text)}:
            return Text(text)
        case {"kind": "reasoning", "text": str(text)}:
            return Reasoning(text, stored.get("ms", 0))
        case {"kind": "data", "text": str(text)}:
            return Data(text)
        case {"kind": "tool-call", "text": str(text), "index": int(index)}:
            return ToolCall(text, index, stored.get("id", ""), stored.get("name", ""))
        case {"kind": "search", "text": str(text)}:
            return Search(text)
        case {"kind": "source", "number": int(number), "url": str(url)}:
            return Source(number, url, stored.get("title", ""), stored.get("at"))
        case {"kind": "picture", "file": str(file_id)}:
            return Picture(file_id)
        case {"kind": "trimmed"}:
            return Trimmed()
        case {"kind": "left-out", "omissions": list(omissions)}:
            return LeftOut(tuple(omissions))
        case {"kind": "given", "files": list(files)}:
            return Given(tuple(files))
        case {"kind": "problem", "problem": str(problem)}:
            return Problem(problem)
        case {"kind": "echo", "text": str(text)}:
            return ProviderState(text)
        case {"kind": "was-reasoning", "chars": int(chars)}:
            return WasReasoning(chars)
    return Unknown(stored)
