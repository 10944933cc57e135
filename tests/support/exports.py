"""Small exports in each product's format, and a user who imports them."""

import io
import json
import tempfile
import uuid
import zipfile
from pathlib import Path

from django.core.management import call_command

from chatapp.accounts.models import User
from chatapp.chat.tree import Tree

START = 1_700_000_000  # 2023-11-14T22:13:20Z
CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"


def node(parent, role, *parts, at=0, content=None, facts=None, **fields):
    """One of ChatGPT's."""
    message = {
        "author": {"role": role},
        "create_time": None if at is None else START + at,
        "content": content or {"content_type": "text", "parts": list(parts)},
        "status": "finished_successfully",
        "metadata": facts or {},
        "recipient": "all",
    }
    return {"parent": parent, "message": message | fields}


def chatgpt(*texts, id="c1", title="Tides", at=0, nodes=None, **fields):  # noqa: A002
    """Questions and answers in turn, as the nodes n0, n1 and so on, under `root`."""
    mapping = {
        f"n{n}": node(
            f"n{n - 1}" if n else "root", ("user", "assistant")[n % 2], text, at=at + n
        )
        for n, text in enumerate(texts)
    } | (nodes or {})
    return {
        "id": id,
        "title": title,
        "create_time": START + at,
        "update_time": START + at + len(mapping),
        "current_node": next(reversed(mapping), None),
        "default_model_slug": "gpt-4o",
        "mapping": mapping | {"root": {"message": None, "parent": None}},
    } | fields


def claude(*messages, **fields):
    """Each message is its text, or its fields."""
    rows = [
        {
            "uuid": f"m{n}",
            "sender": ("human", "assistant")[n % 2],
            "created_at": f"2024-03-01T10:00:{n:02}.000000Z",
        }
        | ({"text": it} if isinstance(it, str) else it)
        for n, it in enumerate(messages)
    ]
    dates = {"created_at": "2024-03-01T10:00:00Z", "updated_at": "2024-03-02T00:00:00Z"}
    return {"uuid": "c2", "name": "Ferries", "chat_messages": rows} | dates | fields


def open_webui(*messages, shown=None, **fields):
    """Each message is its text, or its fields."""
    rows = {
        f"m{n}": {
            "parentId": f"m{n - 1}" if n else None,
            "role": ("user", "assistant")[n % 2],
            "timestamp": START + n,
        }
        | ({"content": it} if isinstance(it, str) else it)
        for n, it in enumerate(messages)
    }
    history = {"messages": rows, "currentId": shown or next(reversed(rows))}
    body = {"models": ["llama3:8b"], "history": history, "messages": [*rows.values()]}
    dates = {"created_at": START, "updated_at": START + 60}
    return {"id": "c3", "title": "Locks", "chat": body} | dates | fields


def as_bytes(value):
    if isinstance(value, str):
        return value.encode()
    return value if isinstance(value, bytes) else json.dumps(value).encode()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, value in members.items():
            archive.writestr(name, as_bytes(value))
    return data.getvalue()


def run_command(export, username="alice"):
    """The lines that it prints. The export is a path, or what a file holds."""
    User.objects.get_or_create(username=username)
    printed = io.StringIO()
    with tempfile.TemporaryDirectory() as folder:
        if not isinstance(path := export, Path):
            (path := Path(folder, "export")).write_bytes(as_bytes(export))
        call_command("import_chats", "--user", username, path, stdout=printed)
    return [line for line in printed.getvalue().splitlines() if "%: " not in line]


def counts(imported=0, there=0, skipped=0, failed=0):
    return (
        f"{imported} imported, {there} already there, "
        f"{skipped} skipped, {failed} failed."
    )


def upload(client, export, name="export.json", form_id=None, **fields):
    path = f"/settings/data/imports/{form_id or uuid.uuid4()}/"
    return client.http.post(path, files={"file": (name, as_bytes(export))}, data=fields)


def showing(chat):
    """The messages of the branch that its address opens."""
    chat.refresh_from_db()
    tree = Tree(chat)
    path = tree.path_to(tree.newest_under(chat.kept_answer))
    return list(chat.messages.filter(id__in=path).order_by("id"))


def texts(chat):
    return [message.text for message in showing(chat)]
