"""The products whose exports can be read. Each is known by its keys, never its name."""

from chatapp.importing.formats import chatgpt, claude, holdfast, open_webui
from chatapp.importing.records import Chat, Folder
from chatapp.importing.values import Json


def read(record: Json) -> Chat | Folder | None:
    """None if it is no product's."""
    if "mapping" in record or "current_node" in record:
        return chatgpt.chat(record)
    if "chat_messages" in record:
        return claude.chat(record)
    if "docs" in record and "uuid" in record:
        return claude.project(record)
    if "createdAt" in record and "messages" in record:
        return holdfast.chat(record)
    if "createdAt" in record and "files" in record:
        return holdfast.project(record)
    if record.keys() & {"chat", "history"} or record.keys() >= {"messages", "models"}:
        return open_webui.chat(record)
    return None
