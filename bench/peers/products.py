"""What differs between the two chats: how each starts, and its page's selectors."""

import os
import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic, sleep

import httpx
from playwright.sync_api import Page

from bench.checkouts import THIS, Checkout
from bench.processes import ProcessTree, kill_each
from tests.support import holdfast
from tests.support.services import free_port, is_listening

START_PATIENCE_SECONDS = 300


class Product(ABC):
    name: str
    composer: str
    answer: str

    def __init__(self, folder: Path, model_url: str) -> None:
        self.folder, self.model_url, self.port = folder, model_url, free_port()
        folder.mkdir()

    @abstractmethod
    def command(self) -> list[str]: ...

    @abstractmethod
    def environment(self) -> dict[str, str]: ...

    @abstractmethod
    def version(self) -> str:
        """Asked while it runs."""

    @abstractmethod
    def first_visit(self, page: Page, url: str) -> None:
        """Leaves the browser signed in, with nothing in the way of the composer."""

    @contextmanager
    def running(self) -> Iterator[float]:
        """Gives the seconds from its launch until it has served a page."""
        started = monotonic()
        with (self.folder / "output.log").open("w") as log:
            process = subprocess.Popen(
                [*self.command(), "--host", "127.0.0.1", "--port", str(self.port)],
                cwd=self.folder,
                env={"PATH": os.defpath, **self.environment()},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.processes = ProcessTree(process.pid)
        try:
            with httpx.Client(trust_env=False, follow_redirects=True) as http:
                while not is_listening(self.port):
                    late = monotonic() - started > START_PATIENCE_SECONDS
                    if late or process.poll() is not None:
                        raise RuntimeError(f"{self.name} did not start:\n{self.output}")
                    sleep(0.01)
                http.get(self.url, timeout=START_PATIENCE_SECONDS).raise_for_status()
            yield monotonic() - started
        finally:
            kill_each([self.processes.root, *self.processes.children()])
            process.wait()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def output(self) -> str:
        return (self.folder / "output.log").read_text()


class Holdfast(Product):
    name = "Holdfast"
    composer = "textarea[name=content]"
    answer = "article[data-role=assistant]"

    def __init__(self, folder: Path, model_url: str, checkout: Checkout = THIS) -> None:
        super().__init__(folder, model_url)
        self._checkout = checkout

    def command(self) -> list[str]:
        return [*self._checkout.manage, "serve"]

    def environment(self) -> dict[str, str]:
        return {
            "CHAT_DATA_DIR": str(self.folder / "data"),
            "CHAT_OPENAI_BASE_URL": f"{self.model_url}/v1",
            "CHAT_TITLE_MODEL": "off",
        }

    def version(self) -> str:
        source = (self._checkout.folder / "chatapp" / "__init__.py").read_text()
        (version,) = re.findall(r'__version__ = "(.+)"', source)
        return f"{version} ({self._checkout.name})"

    def first_visit(self, page: Page, url: str) -> None:
        password = "only-for-the-benchmark"
        holdfast.manage(
            self.folder,
            *["createsuperuser", "--noinput", "--username=alice", "--email="],
            command=self._checkout.manage,
            DJANGO_SUPERUSER_PASSWORD=password,
        ).check_returncode()
        page.goto(f"{url}/accounts/login/")
        page.fill("[name=login]", "alice")
        page.fill("[name=password]", password)
        page.press("[name=password]", "Enter")
        page.wait_for_selector(self.composer)


class OpenWebUI(Product):
    name = "Open WebUI"
    composer = "#chat-input"
    answer = ".chat-assistant"

    def __init__(self, folder: Path, model_url: str, executable: Path) -> None:
        super().__init__(folder, model_url)
        self._executable = executable.absolute()

    def command(self) -> list[str]:
        return [str(self._executable), "serve"]

    def environment(self) -> dict[str, str]:
        """With any address left out, it would probe local ports or call OpenAI."""
        api = f"{self.model_url}/v1"
        features = ["VERSION_UPDATE_CHECK", "OLLAMA_API", "COMMUNITY_SHARING"]
        features += ["PIP_INSTALL_FRONTMATTER_REQUIREMENTS"]
        chores = ["TITLE", "TAGS", "FOLLOW_UP", "AUTOCOMPLETE"]
        chores += ["SEARCH_QUERY", "RETRIEVAL_QUERY"]
        clients = ["RAG", "IMAGES", "IMAGES_EDIT"]
        clients += ["AUDIO_STT", "AUDIO_TTS", "AUDIO_REALTIME"]
        return {
            "DATA_DIR": str(self.folder),
            "WEBUI_AUTH": "false",
            "OFFLINE_MODE": "true",
            "HF_HUB_OFFLINE": "1",
            "DO_NOT_TRACK": "1",
            "ANONYMIZED_TELEMETRY": "false",
            "OLLAMA_BASE_URL": self.model_url,
            "OPENAI_API_BASE_URL": api,
            "OPENAI_API_KEY": "x",
            "RAG_EMBEDDING_ENGINE": "openai",
            **{f"ENABLE_{feature}": "false" for feature in features},
            **{f"ENABLE_{chore}_GENERATION": "false" for chore in chores},
            **{f"{client}_OPENAI_API_BASE_URL": api for client in clients},
        }

    def version(self) -> str:
        reply = httpx.get(f"{self.url}/api/version", trust_env=False)
        return str(reply.json()["version"])

    def first_visit(self, page: Page, url: str) -> None:
        page.goto(url)
        with page.expect_response("**/settings/update"):
            page.get_by_role("button", name="Okay, Let's Go!").click()
