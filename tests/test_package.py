"""An installed Holdfast serves a chat far from any checkout."""

import re
import subprocess
import sys
import venv

import pytest
from playwright.sync_api import expect

from tests.support.holdfast import ROOT
from tests.support.needs import missing

pytestmark = pytest.mark.timeout(900)


def pip(folder, *arguments):
    subprocess.run([folder / "bin" / "pip", *arguments, "--quiet"], check=True)


def from_a_wheel(folder):
    pip(folder, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("holdfast_chat-*.whl"))


def from_git(folder):
    if not (ROOT / ".git").exists():
        missing("This test needs a git clone.")
    return f"git+{ROOT.as_uri()}"


def files(folder):
    return {
        path: path.stat().st_mtime
        for path in folder.rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }


def test_the_holdfast_command_serves_a_chat(tmp_path, serve, open_tab, model):
    folder = tmp_path / "venv"
    venv.create(folder, with_pip=True)
    # uv only saves time: it puts in place the dependencies that pip would fetch.
    uv = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--python",
        folder / "bin/python",
    ]
    subprocess.run([*uv, "--quiet", "-r", ROOT / "requirements.txt"], check=True)
    for source in from_a_wheel, from_git:
        pip(folder, "install", source(folder))
        installed = files(folder)
        # The second start can then reuse the libraries that the first has compiled.
        server = serve(
            command=[folder / "bin" / "holdfast"], PYTHONDONTWRITEBYTECODE=None
        )
        chat_with(server, open_tab("about:blank"), model)
        assert files(folder) == installed
        server.kill()
        pip(folder, "uninstall", "--yes", "holdfast-chat")


def chat_with(server, tab, model):
    responses = []
    tab.page.on("response", lambda response: responses.append(response))
    tab.page.goto(server.url)
    tab.send("Hi")
    model.next_call().say("**Hello** \\(x\\)").finish()
    tab.ends("complete")
    expect(tab.text.locator("strong, math")).to_have_count(2)
    tab.page.goto(f"{server.url}/static/admin/css/base.css")
    assert [response.url for response in responses if response.status >= 400] == []


def test_the_requirements_name_no_index():
    for path in ROOT.glob("requirements*.txt"):
        for line in path.read_text().splitlines():
            assert re.fullmatch(r"#[^:]*:?|#    bin/lock|[\w.-]+==[\w.]+( ; .*)?", line)
