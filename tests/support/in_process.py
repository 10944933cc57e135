"""The real application and its runtime, on a thread of the tests' own process."""

import asyncio
import logging
import os
import runpy
import socket
import threading
from concurrent.futures import Future
from contextlib import ExitStack, chdir, contextmanager
from contextvars import Context
from unittest import mock

from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.test import override_settings

from chatapp.catalog import menu, source, toolbox
from chatapp.live.application import Application
from chatapp.live.lifespan import Lifespan
from streaming.renderer.client import renderer
from tests.support.asgi_transport import AsgiTransport
from tests.support.client import transports
from tests.support.holdfast import ROOT, Output, environment
from tests.support.waiting import PATIENCE


class InProcessHoldfast(Output):
    """A `Client` reaches it by its `url`, but with no socket and no daphne."""

    def __init__(self, folder, variables):
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._variables = {"CHAT_DATA_DIR": folder / "data", **variables}
        self.data_dir = self._variables["CHAT_DATA_DIR"]
        self._log = folder / "output.log"
        self._undo = ExitStack()

    def __enter__(self):
        reserved = self._undo.enter_context(socket.socket())  # it never listens
        reserved.bind(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        self._undo.enter_context(_configured(self._folder, self._variables))
        self._undo.enter_context(_logging_to(self._log))
        menu.list_environment()
        started = Future()
        self._thread = threading.Thread(target=asyncio.run, args=[self._run(started)])
        self._thread.start()
        started.result(PATIENCE)
        return self

    def __exit__(self, *error):
        """As Ctrl-C does."""
        self.on_loop(self._stopping.set)
        self._thread.join(PATIENCE)
        self._undo.close()
        assert not self._thread.is_alive(), self.output

    def on_loop(self, call, *arguments):
        self._loop.call_soon_threadsafe(call, *arguments, context=Context())

    async def _run(self, started):
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        application = Application(ASGIHandler())
        self.runtime, lifespan = application.runtime, Lifespan(application)
        await lifespan.start_up()
        transport = AsgiTransport(application, self._loop)
        with mock.patch.dict(transports, {self.url: transport}):
            started.set_result(None)
            await self._stopping.wait()
        self.runtime.hurry()
        await lifespan.shut_down()


@contextmanager
def _configured(folder, variables):
    """With the settings that a process would read from these variables."""
    with mock.patch.dict(os.environ, environment(variables), clear=True), chdir(folder):
        read = runpy.run_path(str(ROOT / "chatapp" / "settings.py"))
    changed = {
        name: value
        for name, value in read.items()
        if name.isupper() and getattr(settings, name, value) != value
    }
    changed.pop("DATABASES", None)  # the test's own are in use already
    assert "INSTALLED_APPS" not in changed, "these settings need a real process"
    with override_settings(**changed):
        _forget_other_installations()
        yield
    _forget_other_installations()


def _forget_other_installations():
    renderer.forget()
    toolbox._of_the_file.cache_clear()
    toolbox._added.cache_clear()
    source._source.cache_clear()
    source.local.cache_clear()


@contextmanager
def _logging_to(path):
    handler = logging.FileHandler(path, "w", encoding="utf-8")
    handler.setFormatter(logging.getLogger().handlers[0].formatter)
    logging.getLogger().addHandler(handler)
    yield
    logging.getLogger().removeHandler(handler)
    handler.close()
