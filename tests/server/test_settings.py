"""Starting up: safe defaults, and a clear message for each mistake."""

import os
import re
import socket

import httpx
import pytest
from django.core.exceptions import ImproperlyConfigured

import chatapp
from chatapp.config import environment
from tests.support.client import Client, cookies_for
from tests.support.holdfast import ROOT, Holdfast, manage
from tests.support.services import free_port
from tests.support.waiting import until


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CHAT_OPENAI_BASE_URL", "localhost:8080/v1"),
        ("CHAT_OPENAI_BASE_URL", "http://localhost/v1/chat/completions"),
        ("CHAT_ANTHROPIC_BASE_URL", "http://localhost/v1/"),
        ("CHAT_OPENAI_API_KEY", "“sk-secret”"),
        ("CHAT_OPENAI_MODELS", "alone"),
        ("CHAT_OPENAI_API", "completions"),
        ("CHAT_LOCAL_MODEL", "/no/such/folder"),
        ("CHAT_SANITIZER", "none"),
        ("CHAT_DATA_DIR", "/dev/null/data"),
        ("CHAT_LEASE_SECONDS", "10s"),
        ("CHAT_RUNNING_ANSWERS", "0"),
        ("CHAT_PUBLIC_URL", "chat.example.com"),
        ("CHAT_PUBLIC_URL", "https://example.com/chat"),
        ("DATABASE_URL", "mysql://user:secret@localhost/chat"),
        ("DATABASE_URL", "postgres://user:secret/x@localhost/chat"),
        ("DATABASE_URL", "sqlite:////dev/null/file"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://localhost:abc"),
        ("CHAT_OPENAI_BASE_URL", "http://localhost/v1  # a note"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, value):
    result = manage(tmp_path, "serve", "--port", "0", **{name: value})
    assert result.returncode == 1
    assert name in result.stderr
    assert "Traceback" not in result.stderr
    assert "secret" not in result.stderr


def test_a_database_that_is_not_there_is_named(tmp_path):
    url = f"postgres://holdfast@127.0.0.1:{free_port()}/chat"
    result = manage(tmp_path, "serve", "--port", "0", DATABASE_URL=url)
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "DATABASE_URL" in result.stderr
    assert "refused" in result.stderr


def test_a_database_that_is_not_utf8_is_refused(tmp_path, postgres):
    postgres.execute("CREATE DATABASE bytes ENCODING SQL_ASCII TEMPLATE template0")
    result = manage(tmp_path, "serve", DATABASE_URL=postgres.url("bytes"))
    assert (result.returncode, "UTF8" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("name", "meant", "status"),
    [
        ("CHAT_OPENAI_URL", "CHAT_OPENAI_BASE_URL", 1),
        ("chat_openai_api_key", "CHAT_OPENAI_API_KEY", 1),
        ("database_url", "DATABASE_URL", 1),
        ("OPENAI_API_KEY", "CHAT_OPENAI_API_KEY", 0),
    ],
)
def test_a_misspelt_name_in_the_env_file_is_pointed_out(tmp_path, name, meant, status):
    (tmp_path / ".env").write_text(f"POSTGRES_PASSWORD=x\n{name}=x")
    result = manage(tmp_path, "check")
    assert result.returncode == status
    assert result.stderr.strip().endswith(f"Did you mean {meant}?")


def test_every_documented_setting_may_stand_blank_in_the_env_file(tmp_path):
    pages = [*ROOT.glob("docs/*.md"), ROOT / ".env.example"]
    names = {n for page in pages for n in re.findall(r"CHAT_[A-Z_]+", page.read_text())}
    assert "CHAT_OPENAI_API" in names
    (tmp_path / ".env").write_text("".join(f"{name}=\n" for name in names))
    result = manage(tmp_path, "check")
    assert (result.returncode, result.stderr) == (0, "")


def test_the_version_is_holdfasts(tmp_path):
    assert manage(tmp_path, "--version").stdout == f"Holdfast {chatapp.__version__}\n"


def test_a_port_in_use_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = manage(tmp_path, "serve", "--port", port, CHAT_LOCAL_MODEL="off")
    assert (result.returncode, "--port" in result.stderr) == (1, True)


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {})

    def read(content):
        (tmp_path / ".env").write_bytes(content)
        environment.read_env_file(tmp_path / ".env")
        return environment.text("CHAT_KEY")

    return read


@pytest.mark.parametrize(
    "line",
    [
        b"CHAT_KEY=$a${b}",
        b"\xef\xbb\xbfCHAT_KEY=$a${b}\r\n",
        b"export CHAT_KEY = '$a${b}'  # note\n",
        b'\n# note\n  CHAT_KEY="$a${b}" \n',
    ],
)
def test_env_files_as_people_save_them(env_file, line):
    assert env_file(line) == "$a${b}"


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"A=1\n\n\nCHAT_KEY: x", "line 4"), ("CHAT_KEY=x".encode("utf-16"), "UTF-8")],
)
def test_an_unreadable_env_file_says_why(env_file, content, words):
    with pytest.raises(ImproperlyConfigured, match=words):
        env_file(content)


def test_the_defaults_are_safe(tmp_path, model):
    foreign = {"OPENAI_API_KEY": "not-ours", "OPENAI_BASE_URL": model.url}
    (tmp_path / "data").mkdir(mode=0o755)
    server = Holdfast(tmp_path, {"CHAT_LOCAL_MODEL": "off", **foreign}).start()
    try:
        server.printed("Connect a model")
        listening = [c.laddr.ip for c in server.usage.net_connections()]
        assert listening == ["127.0.0.1"]
        assert "DEBUG" not in httpx.get(f"{server.url}/nothing/").text
        assert "No new accounts" in httpx.get(f"{server.url}/accounts/signup/").text
        secret = tmp_path / "data" / "secret_key"
        first = secret.read_text()
        assert len(first) >= 50
        assert not any(path.stat().st_mode & 0o077 for path in secret.parent.iterdir())
        server.kill()
        server.start()
        assert secret.read_text() == first
    finally:
        server.kill()


def offered(page):
    return [option.text for option in page.html.select("select[name=model] option")]


@pytest.mark.settings(CHAT_OPENAI_MODELS=None)
def test_models_are_listed_from_the_server_once_it_answers(alice, model):
    model.listing = (401, [])
    refused = alice.send("Draft")
    assert (refused.status, refused.draft) == (400, "Draft")
    assert "CHAT_OPENAI_API_KEY" in refused.html.text
    model.listing = (200, ["text-embedding-3", "gamma", "tts-1", "watts"])
    assert until(lambda: offered(alice.open())) == ["gamma", "watts"]
    alice.send("Hi")
    assert model.next_call().body["model"] == "gamma"


def test_both_providers_at_once(serve, model):
    server = serve(
        CHAT_ANTHROPIC_BASE_URL=model.url, CHAT_ANTHROPIC_API_KEY="sk-secret"
    )
    alice = Client(server.url, cookies_for("alice"))
    page, call = alice.send("Hi", model="anthropic:beta"), model.next_call()
    call.say("Hello").finish()
    page = alice.ended(page)
    assert (call.path, page.answer.text) == ("/v1/messages", "Hello")
    assert "sk-secret" not in str(page.html) + server.output
    groups = page.html.select("select[name=model] optgroup")
    assert [group["label"] for group in groups] == ["openai", "anthropic"]


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_model_on_this_machine_is_never_asked_through_a_proxy(serve, model, scheme):
    proxy = f"{scheme}://127.0.0.1:{free_port()}"
    server = serve(ALL_PROXY=proxy, NO_PROXY=None, no_proxy=None)
    Client(server.url, cookies_for("alice")).send("Hi")
    assert model.next_call().turns == [("user", "Hi")]
