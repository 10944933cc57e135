"""A server seen over HTTP, with users who act and a model that says what it is told."""

import asyncio
import json
import re
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx
from django.db import connection

from bench.checkouts import Checkout
from bench.faults.store import read_answers
from bench.mock_model import Call, MockModel
from bench.processes import ProcessTree
from bench.site import fresh_server
from bench.tables import Tables
from tests.support.client import CSRF_TOKEN
from tests.support.holdfast import Holdfast

PATIENCE_SECONDS = 300

_ANSWER_TAG = re.compile(r'<article [^>]*data-role="assistant"[^>]*>')
_BURST_CHARS, _BURST_SECONDS = 2000, 0.004  # slow enough for the database


class FailedError(Exception):
    """A user did not get what they asked for, so the time that it took means little."""


def require(condition: object, failure: str) -> None:
    if not condition:
        raise FailedError(failure)


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.05)


class ScriptedModel(MockModel):
    """It hands each call to whoever waits for its question."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, asyncio.Queue[Call]] = defaultdict(asyncio.Queue)

    def answer(self, call: Call) -> None:
        self._calls[call.question.rpartition("</file>\n\n")[2]].put_nowait(call)

    async def call_for(self, question: str) -> Call:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await self._calls[question].get()


@dataclass
class Tab:
    """A chat's page, and its last answer."""

    http: httpx.AsyncClient
    path: str = "/"
    html: str = ""
    answer_id: int = 0
    cursor: int = 0
    status: str = ""
    frames_at: list[float] = field(default_factory=list)

    async def load(self) -> None:
        self._show(await self.http.get(self.path))

    async def send(self, question: str) -> None:
        await self.submit(self.form(question))

    def form(self, question: str) -> httpx.Request:
        fields = {"content": question, "request_id": uuid.uuid4()}
        fields["parent"] = self.answer_id or ""
        return self.http.build_request("POST", self.path, data=fields)

    async def submit(self, form: httpx.Request) -> None:
        self._show(await self.http.send(form, follow_redirects=True))

    async def follow(self) -> None:
        """Read the answer to its end, as the page would. It must be complete."""
        while self.status == "streaming":
            url = f"/answers/{self.answer_id}/stream/?cursor={self.cursor}"
            async with self.http.stream("GET", url) as response:
                require(response.is_success, f"a stream gave {response.status_code}")
                async for line in response.aiter_lines():
                    if line.startswith("data:"):
                        await self._take(json.loads(line.removeprefix("data:")))
        require(self.status == "complete", f"an answer is {self.status}")

    async def _take(self, envelope: dict[str, Any]) -> None:
        if envelope["kind"] == "reset":
            await self.load()
        elif envelope["kind"] == "poll":
            await asyncio.sleep(envelope["payload"]["delayMs"] / 1000)
        else:
            require(envelope["after"] == self.cursor, "a stream has a gap")
            self.cursor = envelope["sequence"]
            self.status = envelope["payload"].get("status", self.status)
            self.frames_at.append(time.monotonic())

    def _show(self, response: httpx.Response) -> None:
        require(response.is_success, f"a page gave {response.status_code}")
        self.path, self.html = response.url.path, response.text
        # To parse megabytes of HTML here would hold up whatever is being timed.
        tag = _ANSWER_TAG.findall(self.html)[-1]
        data = dict(re.findall(r'data-(\w+)="([^"]*)"', tag))
        self.answer_id, self.cursor = int(data["id"]), int(data["cursor"])
        self.status = data["status"]


class Stage:
    def __init__(
        self, stack: AsyncExitStack, server: Holdfast, model: ScriptedModel
    ) -> None:
        self._stack = stack
        self._url = server.url
        self._database_url = f"sqlite:///{connection.settings_dict['NAME']}"
        self.model = model
        self.processes = ProcessTree(server.process.pid)
        self.tables = Tables()

    def browser(self, username: str | None) -> httpx.AsyncClient:
        """With no name, it is signed out."""
        http = httpx.AsyncClient(
            base_url=self._url,
            cookies=self.tables.sign_in(username) if username else {},
            headers={"X-CSRFToken": CSRF_TOKEN},
            timeout=PATIENCE_SECONDS,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=False,
        )
        self._stack.push_async_callback(http.aclose)
        return http

    async def begin_chat(self, http: httpx.AsyncClient) -> tuple[Tab, Call]:
        """A new chat, whose model has yet to say a word."""
        tab, question = Tab(http), f"Question {uuid.uuid4()}"
        await tab.send(question)
        return tab, await self.model.call_for(question)

    async def recite(self, tab: Tab, call: Call, text: str) -> None:
        """Have the model say it all in a hurry, and wait until it is stored."""
        for at in range(0, len(text), _BURST_CHARS):
            call.say(text[at : at + _BURST_CHARS])
            await asyncio.sleep(_BURST_SECONDS)
        said = "".join(call.said).strip()
        await until(lambda: self.stored_text(tab).strip() == said)

    async def end(self, tab: Tab, call: Call) -> None:
        """Have the model finish, and wait for the ending with no page or stream."""
        call.finish()
        await until(lambda: self.stored(tab, "status") != "streaming")
        require(self.stored(tab, "status") == "complete", self.stored(tab, "reason"))

    async def finished_chat(self, http: httpx.AsyncClient, text: str) -> Tab:
        """Its tab was hidden before the first word, so nobody has seen the answer."""
        tab, call = await self.begin_chat(http)
        await self.recite(tab, call, text)
        await self.end(tab, call)
        return tab

    def stored(self, tab: Tab, column: str) -> Any:
        messages = self.tables.rows("chat.Message")
        return messages.values_list(column, flat=True).get(id=tab.answer_id)

    def stored_text(self, tab: Tab) -> str:
        return read_answers(self._database_url, tab.answer_id)[tab.answer_id].text


@asynccontextmanager
async def fresh_stage(checkout: Checkout, **settings: object) -> AsyncIterator[Stage]:
    """On SQLite, with the default settings but for those given."""
    model = ScriptedModel()
    settings |= {"CHAT_OPENAI_BASE_URL": await model.start()}
    settings |= {"CHAT_OPENAI_MODELS": "scripted", "CHAT_TITLE_MODEL": "off"}
    async with AsyncExitStack() as stack:
        server = stack.enter_context(fresh_server(False, checkout, **settings))
        yield Stage(stack, server, model)
