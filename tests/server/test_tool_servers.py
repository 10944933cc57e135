"""An MCP server that misbehaves harms only the chats that use it."""

import json
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from chatapp import limits
from chatapp.chat.models import Conversation, Message
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.processes import is_gone
from tests.support.waiting import until

DEFAULT_THREADS = min(32, os.cpu_count() + 4)  # of asyncio's executor
GAVE_UP = "a list could not be fetched"


def configured(folder, **entry):
    path = folder / "mcp.json"
    path.write_text(json.dumps({"mcpServers": {"odd": entry}}))
    return path


@pytest.fixture
def server(serve, tmp_path, model):
    """Its MCP server takes connections, and never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/mcp"
        by_name = model.url.replace("127.0.0.1", "localhost")  # a thread looks it up
        yield serve(
            CHAT_MCP_CONFIG=configured(tmp_path, url=url),
            CHAT_OPENAI_BASE_URL=f"{by_name}/v1",
        )


def assert_bob_is_answered_meanwhile(server, model):
    bob = Client(server.url, cookies_for("bob"))
    page = bob.send("Hi")
    model.next_call().say("Hello").finish()
    assert bob.ended(page).answer.text == "Hello"
    assert GAVE_UP not in server.output


def test_answers_that_wait_for_a_list_of_tools_hold_no_thread(server, alice, model):
    page = alice.send("Hi")
    model.next_call().say("Yes").finish()
    page = alice.ended(page)
    Conversation.objects.update(tools=["odd__tool"])
    for _ in range(DEFAULT_THREADS):
        page = alice.retry(page)
    assert Message.objects.exclude(lease_expires_at=None).count() == DEFAULT_THREADS
    assert_bob_is_answered_meanwhile(server, model)


@on_both_databases
def test_requests_that_wait_for_a_list_of_tools_hold_no_connection(
    server, alice, model
):
    page, count = alice.open(), limits.POSTGRES_CONNECTIONS + 1
    at_rest = server.usage.num_threads()
    with ThreadPoolExecutor(count) as tabs:
        sent = [
            tabs.submit(alice.send, "Hi", page, tools="odd__tool") for _ in range(count)
        ]
        until(lambda: server.usage.num_threads() >= at_rest + count)
        assert_bob_is_answered_meanwhile(server, model)
        assert not any(each.done() for each in sent)
        server.kill()


@pytest.mark.parametrize("last_step", ["time.sleep(600)", "sys.stdin.read()"])
def test_a_stdio_server_and_its_children_die_with_a_killed_holdfast(
    serve, tmp_path, last_step
):
    """Whether it ignores the end of its input, or leaves its own child behind."""
    pids = tmp_path / "pids"
    program = f"""import os, pathlib, subprocess, sys, time
child = subprocess.Popen(["sleep", "600"])
pathlib.Path({str(pids)!r}).write_text(f"{{os.getpid()}} {{child.pid}}")
{last_step}"""
    config = configured(tmp_path, command=sys.executable, args=["-c", program])
    server = serve(CHAT_MCP_CONFIG=config)
    started = [
        int(n) for n in until(lambda: pids.exists() and pids.read_text()).split()
    ]
    assert not any(map(is_gone, started))
    server.kill()
    until(lambda: all(map(is_gone, started)))


def test_a_command_that_does_not_exist_is_reported(serve, tmp_path):
    config = configured(tmp_path, command=str(tmp_path / "missing"))
    server = serve(CHAT_MCP_CONFIG=config)
    server.printed(GAVE_UP)
    page = Client(server.url, cookies_for("alice")).open()
    assert "odd This server has not answered" in page.html.text
