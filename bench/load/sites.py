"""The servers under load, each fresh and with a model and readers of its own."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple
from urllib.parse import urlencode

from django.db import connection

from bench.checkouts import THIS, Checkout
from bench.load.readers import Audience, request
from bench.paced_model import PacedModel
from bench.processes import ProcessTree
from bench.site import fresh_server
from bench.tables import Tables
from chatapp.chat.models import Message
from tests.support.api import key_for
from tests.support.client import CSRF_TOKEN

Headers = dict[str, str]

NO_LIMIT = {"CHAT_RUNNING_ANSWERS": 10_000}
_FORM = {"Content-Type": "application/x-www-form-urlencoded", "X-CSRFToken": CSRF_TOKEN}


class Site(ABC):
    def __init__(self, pid: int, port: int, model: PacedModel) -> None:
        self.processes, self.port, self.model = ProcessTree(pid), port, model
        self.audience = Audience(model)

    @abstractmethod
    async def ask(self, question: str) -> object:
        """Start an answer, and a reader for it."""

    @property
    def megabytes(self) -> float:
        return self.processes.resident_bytes() / 1e6


class Relay(Site):
    """A question is one request, whose response is the answer."""

    def __init__(self, pid: int, port: int, model: PacedModel) -> None:
        super().__init__(pid, port, model)
        self.readers: list[asyncio.Task[None]] = []

    async def ask(self, question: str) -> None:
        self.readers.append(reader := asyncio.create_task(self._read(question)))
        while question not in self.model.calls:
            await asyncio.wait([reader], timeout=0.01)
            if reader.done():
                raise RuntimeError("The model was not asked.") from reader.exception()

    async def _read(self, question: str) -> None:
        async with request(self.port, *self._request(question)) as (status, response):
            assert status == 200, f"a question gave {status}"
            async for _record in self.audience.records(response):
                pass

    def _request(self, question: str) -> tuple[str, Headers, str]:
        return "POST /", {}, question


class Api(Relay):
    def __init__(self, pid: int, port: int, model: PacedModel, key: str) -> None:
        super().__init__(pid, port, model)
        self._headers = {"Authorization": f"Bearer {key}"}

    def _request(self, question: str) -> tuple[str, Headers, str]:
        messages = [{"role": "user", "content": question}]
        body = {"model": "paced", "messages": messages, "stream": True}
        return "POST /v1/chat/completions", self._headers, json.dumps(body)


class Answer(NamedTuple):
    id: int
    question: str
    user: Headers
    reader: asyncio.Task[bool]


class Holdfast(Site):
    def __init__(self, pid: int, port: int, model: PacedModel) -> None:
        super().__init__(pid, port, model)
        self.answers: list[Answer] = []
        self._tables = Tables()

    async def ask(self, question: str) -> Answer | None:
        """Each question is a new user's. None means that the server had no room."""
        name = uuid.uuid4().hex
        cookies = await asyncio.to_thread(self._tables.sign_in, name)
        user = {"Cookie": "; ".join(map("=".join, cookies.items())), **_FORM}
        form = urlencode({"request_id": uuid.uuid4(), "content": question})
        if await self.fetch("POST /", user, form) == 503:
            return None
        answer_id = await asyncio.to_thread(self._answer_to, name)
        reader = asyncio.create_task(self._read(answer_id, user))
        self.answers.append(Answer(answer_id, question, user, reader))
        return self.answers[-1]

    async def fetch(self, line: str, user: Headers, form: str = "") -> int:
        async with request(self.port, line, user, form) as (status, response):
            await response.read()
        assert status < 400 or status == 503, f"{line} gave {status}"
        return status

    async def page_seconds(self) -> float:
        started = time.monotonic()
        await self.fetch("GET /", self.answers[0].user)
        return time.monotonic() - started

    async def count_whole(self) -> int:
        """How many answers reached their reader, and are stored as they were said."""
        followed = [answer for answer in self.answers if await answer.reader]
        stored = Message.objects.in_bulk([answer.id for answer in followed])
        return sum(
            stored[answer.id].text == "".join(self.model.calls[answer.question].said)
            for answer in followed
        )

    @property
    def database_connections(self) -> int:
        server = self.processes.root
        if connection.vendor == "sqlite":  # each has the log open
            return sum(f.path.endswith("-wal") for f in server.open_files())
        port = int(connection.settings_dict["PORT"])
        return sum(port in c.raddr for c in server.net_connections())

    async def _read(self, answer_id: int, user: Headers) -> bool:
        line = f"GET /answers/{answer_id}/stream/?cursor=0"
        async with request(self.port, line, user) as (_, response):
            return await self.audience.follow(response)

    def _answer_to(self, name: str) -> int:
        own = self._tables.rows("chat.Message").filter(
            conversation__owner__username=name
        )
        return int(own.latest("id").id)


@asynccontextmanager
async def holdfast(
    postgres: bool, checkout: Checkout = THIS, /, **settings: object
) -> AsyncIterator[Holdfast]:
    model = PacedModel()
    url = await model.start()
    with fresh_server(
        postgres,
        checkout,
        CHAT_OPENAI_BASE_URL=url,
        CHAT_OPENAI_MODELS="paced",
        CHAT_TITLE_MODEL="off",
        **settings,
    ) as server:
        site = Holdfast(server.process.pid, server.port, model)
        yield site
        for answer in site.answers:
            answer.reader.cancel()


@asynccontextmanager
async def api(postgres: bool) -> AsyncIterator[Api]:
    async with holdfast(postgres) as ours:
        key = await asyncio.to_thread(key_for)
        site = Api(ours.processes.root.pid, ours.port, ours.model, key)
        yield site
        for reader in site.readers:
            reader.cancel()


@asynccontextmanager
async def relay() -> AsyncIterator[Relay]:
    model = PacedModel()
    url = await model.start()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = _start_daphne(listener, url)
        try:
            site = Relay(process.pid, listener.getsockname()[1], model)
            yield site
            for reader in site.readers:
                reader.cancel()
        finally:
            process.kill()
            process.wait()


def _start_daphne(listener: socket.socket, model_url: str) -> subprocess.Popen[bytes]:
    listener.setblocking(False)
    options = ["--fd", str(listener.fileno()), "--verbosity", "0"]
    return subprocess.Popen(
        [sys.executable, "-m", "daphne", *options, "bench.load.relay:application"],
        env={"PATH": os.defpath, "MODEL_URL": model_url},
        pass_fds=[listener.fileno()],
    )
