"""What the heavy user does. Each row prepares, and returns the action to be watched."""

import asyncio
import io
import json
import tempfile
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from functools import cache, partial
from typing import Any
from uuid import uuid4

from django.db import transaction
from httpx import AsyncClient, Response

from bench import texts
from bench.bystander.watch import Action
from bench.exports import write_export
from bench.mock_model import Call
from bench.stage import Stage, Tab, require, until
from chatapp.limits import IMPORT_PIECE_BYTES
from tests.support.files import picture

Row = Callable[[Stage, AsyncClient], Awaitable[Action]]

CSV_BYTES, LONG_FILE_BYTES = 30_000_000, 8_000_000
IMAGES, IMAGE_SIDE = 4, 8888  # 79 million pixels
TABS, RESUMED_CHARS = 2, 200_000
FENCE_CHARS, RELOADS, IMPATIENCE_SECONDS = 490_000, 2, 0.5
TOOL_CHATS = 40
HUGE_CHARS, CHINESE_CHARS = 990_000, 500_000
IMPORTED_CHATS = 1000
LONG_CHAT_TURNS, TURN_CHARS = 2500, 4000

_LAST_WORDS = "That is all of it."


async def csv_signed_out(stage: Stage, http: AsyncClient) -> Action:
    stranger, data = stage.browser(None), texts.csv(CSV_BYTES).encode()

    async def upload() -> None:
        status = (await _upload(stranger, "rows.csv", data)).status_code
        require(status in (302, 401, 403), f"a stranger's upload gave {status}")

    return upload


async def csv(stage: Stage, http: AsyncClient) -> Action:
    data = texts.csv(CSV_BYTES).encode()

    async def upload() -> None:
        """No model takes so much text, so success is to be told that."""
        reply = await _upload(http, "rows.csv", data)
        is_told = reply.status_code == 400 and "characters" in reply.text
        require(is_told, f"the upload gave {reply.status_code}: {reply.text[:200]}")

    return upload


async def long_file(stage: Stage, http: AsyncClient) -> Action:
    """It is stored, searched and deleted."""
    data, question = texts.csv(LONG_FILE_BYTES).encode(), "What is in row 4242?"

    async def use() -> None:
        file_id = (await _upload(http, "rows.csv", data)).json()["file"]["id"]
        fields = {"content": question, "request_id": uuid4(), "attachment": file_id}
        page = await http.post("/", data=fields, follow_redirects=True)
        require(page.is_success, f"the question gave {page.status_code}")
        await stage.model.call_for(question)
        await http.post(f"{page.url.path}delete/")
        is_left = stage.tables.rows("attachments.Attachment").exists()
        require(not is_left, "the file outlived its chat")

    return use


async def images(stage: Stage, http: AsyncClient) -> Action:
    data = _huge_png()

    async def upload(number: int) -> None:
        reply = await _upload(http, f"picture-{number}.png", data)
        is_kept = reply.is_success and reply.json()["file"]["isImage"]
        require(is_kept, f"an image gave {reply.status_code}: {reply.text[:200]}")

    return lambda: asyncio.gather(*map(upload, range(IMAGES)))


async def resume_running(stage: Stage, http: AsyncClient) -> Action:
    """Each tab was hidden before the first word, and catches up before the last."""
    chats = [await stage.begin_chat(http) for _ in range(TABS)]
    for tab, call in chats:
        await stage.recite(tab, call, texts.fence(RESUMED_CHARS).removesuffix("```\n"))

    async def resume(tab: Tab, call: Call) -> None:
        cursor = stage.stored(tab, "cursor")
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(tab.follow())
            await until(lambda: tab.cursor >= cursor)
            call.say("```\n")
            await until(lambda: tab.cursor > cursor)
            call.finish()

    return lambda: asyncio.gather(*(resume(tab, call) for tab, call in chats))


async def resume_ended(stage: Stage, http: AsyncClient) -> Action:
    tabs = [
        await stage.finished_chat(http, texts.fence(RESUMED_CHARS)) for _ in range(TABS)
    ]
    return lambda: asyncio.gather(*(tab.follow() for tab in tabs))


async def reloads(stage: Stage, http: AsyncClient) -> Action:
    tab = await stage.finished_chat(http, texts.fence(FENCE_CHARS) + _LAST_WORDS)

    async def open_impatiently() -> None:
        for _ in range(RELOADS):
            with suppress(TimeoutError):
                await asyncio.wait_for(tab.load(), IMPATIENCE_SECONDS)
        await tab.load()
        require(_LAST_WORDS in tab.html, "the page lacks the end of the answer")

    return open_impatiently


async def silent_tools(stage: Stage, http: AsyncClient) -> Action:
    """The chats picked their tool while its server still answered."""
    first = await stage.finished_chat(http, "An earlier answer.")
    question, answer = _last_turn(stage, first)
    tabs = []
    with transaction.atomic():
        for _ in range(TOOL_CHATS):
            chat = _copy(answer.conversation, id=uuid.uuid4(), tools=["silent__find"])
            asked = _copy(question, conversation_id=chat.id)
            last = _copy(answer, conversation_id=chat.id, parent_id=asked.id)
            tabs.append(Tab(http, f"/chats/{chat.id}/", answer_id=last.id))

    async def ask_in_each() -> None:
        async with asyncio.TaskGroup() as tasks:
            for tab in tabs:
                text = f"Look it up in {tab.path}"
                await tab.send(text)
                tasks.create_task(_answer(stage, tab, text))

    return ask_in_each


async def huge_ending(stage: Stage, http: AsyncClient) -> Action:
    tab, call = await stage.begin_chat(http)
    await stage.recite(tab, call, texts.prose(HUGE_CHARS))
    return partial(stage.end, tab, call)


async def chinese(stage: Stage, http: AsyncClient) -> Action:
    return _sending(stage, Tab(http), texts.chinese(CHINESE_CHARS))


async def budget(stage: Stage, http: AsyncClient) -> Action:
    tab = await stage.finished_chat(http, texts.prose(TURN_CHARS))
    await tab.load()
    question, answer = _last_turn(stage, tab)
    with transaction.atomic():
        for _ in range(LONG_CHAT_TURNS):
            asked = _copy(question, parent_id=answer.id)
            answer = _copy(answer, parent_id=asked.id)
    await tab.load()
    allowances = stage.tables.rows("spending.Allowance")
    allowances.create(user_id=answer.conversation.owner_id, monthly_tokens=10**9)
    return _sending(stage, tab, "One more question.")


async def importing(stage: Stage, http: AsyncClient) -> Action:
    """From the upload's first piece until the last chat is in."""
    write_export(export := io.BytesIO(), IMPORTED_CHATS)
    return partial(_import, stage, http, export.getvalue())


async def undoing(stage: Stage, http: AsyncClient) -> Action:
    await (await importing(stage, http))()
    imports = stage.tables.rows("importing.Import")

    async def undo() -> None:
        await http.post(f"/settings/data/imports/{imports.get().id}/undo/")
        await until(lambda: not imports.exists())
        chats = stage.tables.rows("chat.Conversation").filter(owner__username="heavy")
        require(not chats.exists(), "chats outlived their import")

    return undo


ROWS: dict[str, Row] = {
    row.__name__.replace("_", "-"): row
    for row in (
        *(csv_signed_out, csv, long_file, images, resume_running, resume_ended),
        *(reloads, silent_tools, huge_ending, chinese, budget, importing, undoing),
    )
}


@asynccontextmanager
async def mcp_settings(row: Row) -> AsyncIterator[dict[str, object]]:
    """For the row that needs it, an MCP server that takes requests and says nothing."""
    if row is not silent_tools:
        yield {}
        return
    asked = asyncio.Event()

    async def listen(
        reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        asked.set()
        with closing(writer), suppress(ConnectionError, asyncio.CancelledError):
            await reader.read()

    with (
        closing(await asyncio.start_server(listen, "127.0.0.1", 0)) as server,
        tempfile.NamedTemporaryFile("w", suffix=".json") as config,
    ):
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/mcp"
        json.dump({"mcpServers": {"silent": {"url": url}}}, config)
        config.flush()
        yield {"CHAT_MCP_CONFIG": config.name}
    require(asked.is_set(), "the MCP server was never asked")


def _sending(stage: Stage, tab: Tab, question: str) -> Action:
    form = tab.form(question)  # encoding it now holds up nothing that is timed

    async def send() -> None:
        await tab.submit(form)
        await _answer(stage, tab, question)

    return send


async def _answer(stage: Stage, tab: Tab, question: str) -> None:
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(tab.follow())
        call = await stage.model.call_for(question)
        call.say(_LAST_WORDS)
        call.finish()


async def _import(stage: Stage, http: AsyncClient, export: bytes) -> None:
    path = f"/settings/data/imports/{uuid4()}/"
    for offset in range(0, len(export), IMPORT_PIECE_BYTES):
        piece = io.BytesIO(export[offset : offset + IMPORT_PIECE_BYTES])
        place = {"offset": offset, "size": len(export)}
        reply = await http.post(path, data=place, files={"file": ("a.zip", piece)})
        require(not reply.is_error, f"a piece gave {reply.status_code}")
    ended = stage.tables.rows("importing.Import").filter(state="ended")
    await until(ended.exists)
    require(ended.get().imported == IMPORTED_CHATS, "not every chat came in")


async def _upload(http: AsyncClient, name: str, data: bytes) -> Response:
    # From a file it goes in pieces, with turns of the loop between them.
    return await http.post("/attachments/", files={"file": (name, io.BytesIO(data))})


@cache
def _huge_png() -> bytes:
    return bytes(picture("PNG", (IMAGE_SIDE, IMAGE_SIDE), "RGBA", compress_level=1))


def _last_turn(stage: Stage, tab: Tab) -> tuple[Any, Any]:
    answer = stage.tables.rows("chat.Message").get(id=tab.answer_id)
    return answer.parent, answer


def _copy(row: Any, **changes: object) -> Any:
    """Another row like one that the server wrote, so its format is the server's own."""
    fields = {f.attname: getattr(row, f.attname) for f in row._meta.concrete_fields}
    fresh = {name: None for name in ("id", "request_key") if name in fields}
    return type(row).objects.create(**fields | fresh | changes)
