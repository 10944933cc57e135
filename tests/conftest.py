import shutil
from contextlib import ExitStack, nullcontext
from functools import partial
from pathlib import Path

import pytest
from django.utils import translation
from playwright.sync_api import sync_playwright

from tests.support import properties
from tests.support.api import api, key, sdk, strict_sdk  # noqa: F401
from tests.support.client import Client, cookies_for
from tests.support.databases import database, postgres, sqlite_template  # noqa: F401
from tests.support.holdfast import ForkedHoldfast, Holdfast, usual_settings_for
from tests.support.in_process import InProcessHoldfast
from tests.support.local_model import mistralrs, tiny_model  # noqa: F401
from tests.support.model import ModelServer
from tests.support.needs import missing
from tests.support.notes import notes  # noqa: F401
from tests.support.relay import Relay
from tests.support.services import Redis
from tests.support.shared import SharedSite
from tests.support.staff import admin, quick_passwords, reviewer  # noqa: F401
from tests.support.tab import Tab
from tests.support.web import public_web, web  # noqa: F401

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
NO_SHARED_DATA = "Other people's recordings and files are not in ../shared/data."


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if properties.SEED:
        config.option.hypothesis_seed = properties.SEED
    if properties.SCALE > 1:
        config.option.timeout = 0


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(NO_SHARED_DATA in report.longreprtext for report in skipped):
        terminalreporter.write_line(f"{count} tests were skipped. {NO_SHARED_DATA}")
    if properties.SEED:
        terminalreporter.write_line(f"To repeat: PROPERTY_SEED={properties.SEED}")


@pytest.fixture(autouse=True)
def _usual_language():
    """Django's client leaves a request's language active on the tests' thread."""
    translation.deactivate()


@pytest.fixture(scope="session")
def shared_data():
    """Nobody can install it, so its absence is a skip in CI too."""
    if not SHARED_DATA.is_dir():
        pytest.skip(NO_SHARED_DATA)
    return SHARED_DATA


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # The shell opens a page for a quarter of the CPU, having no window to draw.
        found = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        path = found or playwright.chromium.executable_path
        if not Path(path).exists():
            missing("Install chromium, or run: .venv/bin/playwright install chromium")
        chromium = playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu"]
        )
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def _shared_site(tmp_path_factory, sqlite_template):  # noqa: F811
    site = SharedSite(tmp_path_factory.mktemp("shared"), sqlite_template)
    yield site
    site.stop()


@pytest.fixture
def shared(request):
    """The worker's one site, for a browser test that asks for nothing special."""
    used, test = set(request.fixturenames), request.node
    options = test.callspec.params if hasattr(test, "callspec") else {}
    if (
        {"browser", "server"} <= used
        and "serve" not in used
        and not any(map(test.get_closest_marker, ["settings", "process"]))
        and options.get("database", "sqlite") == "sqlite"
    ):
        with request.getfixturevalue("_shared_site").as_new() as site:
            yield site
    else:
        yield None


@pytest.fixture
def model(shared):
    with nullcontext(shared.model) if shared else ModelServer() as server:
        yield server
        assert server.rules or not server.refused, "a request broke its protocol"


@pytest.fixture
def redis():
    server = Redis().start()
    yield server
    server.stop()


@pytest.fixture
def usual_settings(database, model):  # noqa: F811
    return usual_settings_for(database, model)


@pytest.fixture
def serve(tmp_path, usual_settings):
    """Starts a process on the test's database and model, with any other settings."""
    servers = []

    def start(*, wait=True, command=None, port=0, **settings):
        folder = tmp_path / f"server{len(servers)}"
        kind = partial(Holdfast, command=command) if command else ForkedHoldfast
        servers.append(kind(folder, usual_settings | settings))
        servers[-1].port = port
        return servers[-1].start() if wait else servers[-1].launch()

    yield start
    for server in servers:
        server.kill()
        print(server.output)


@pytest.fixture
def start_server(request, tmp_path, usual_settings):
    """Starts one server: in this process, unless the test needs a real one."""
    needs_socket = {"browser", "nginx", "relay", "serve"} & set(request.fixturenames)
    if needs_socket or request.node.get_closest_marker("process"):
        yield request.getfixturevalue("serve")
        return
    with ExitStack() as running:
        folder = tmp_path / "server"
        yield lambda **settings: running.enter_context(
            InProcessHoldfast(folder, usual_settings | settings)
        )


@pytest.fixture
def server(request, start_server, shared):
    """A server with the settings of the test's `settings` mark."""
    mark = request.node.get_closest_marker("settings")
    running = shared.server if shared else start_server(**(mark.kwargs if mark else {}))
    yield running
    if not request.node.get_closest_marker("logs_tracebacks"):
        assert "Traceback" not in running.output


@pytest.fixture
def alice(server):
    return Client(server.url, cookies_for("alice"))


@pytest.fixture
def relay(server):
    running = Relay(server.port)
    yield running
    running.stop()


@pytest.fixture
def database_relay(postgres, database):  # noqa: F811
    """Between a server and PostgreSQL. Its `database_url` leads through it."""
    running = Relay(postgres.port)
    running.database_url = database.replace(f":{postgres.port}", f":{running.port}")
    yield running
    running.stop()


@pytest.fixture
def context(request, browser):
    """A browser profile whose pages may throw no error and break no CSP rule."""
    errors, mark = [], request.node.get_closest_marker("browser")
    options = {
        "viewport": {"width": 1280, "height": 800},
        "timezone_id": "UTC",
        "reduced_motion": "reduce",  # with no GPU, each animation takes most of a core
    }
    profile = browser.new_context(**options | (mark.kwargs if mark else {}))
    profile.on("weberror", lambda error: errors.append(error.error.stack))
    profile.on(
        "console",
        lambda m: "violates the following" in m.text and errors.append(m.text),
    )
    yield profile
    profile.close()
    assert errors == []


@pytest.fixture
def open_tab(context, database):  # noqa: F811
    """Opens a URL as Alice."""
    cookies = cookies_for("alice").items()
    context.add_cookies(
        [{"name": n, "value": v, "url": "http://127.0.0.1"} for n, v in cookies]
    )

    def open_(url):
        page = context.new_page()
        page.goto(url)
        return Tab(page)

    return open_


@pytest.fixture
def tab(server, open_tab):
    return open_tab(server.url)


@pytest.fixture
def open_chat(server, open_tab):
    return lambda conversation: open_tab(server.url + conversation.get_absolute_url())
