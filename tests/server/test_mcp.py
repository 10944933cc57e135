"""What real MCP servers do that the simplest does not, and those that admins add."""

import json
import os
import sys
from pathlib import Path

import pytest
from django.contrib.auth.models import Group

from chatapp.accounts.models import User
from chatapp.catalog.models import ToolServer
from streaming.tools.mcp_server import McpServer
from tests.support import notes
from tests.support.client import Client, cookies_for
from tests.support.forks import Forked
from tests.support.services import free_port, is_listening
from tests.support.staff import Visitor, admin_cookies, said
from tests.support.waiting import PATIENCE, run, until

PROGRAM = str(Path(notes.__file__).with_name("notes_server.py"))
ODD = {"NOTES_ODD_TOOLS": "1"}
ADD = "/admin/catalog/toolserver/add/"


@pytest.fixture
def odd(tmp_path):
    port = free_port()
    process = Forked(
        [PROGRAM, str(tmp_path), port], tmp_path, os.environ | ODD, os.devnull
    )
    until(lambda: is_listening(port))
    process.url = f"http://127.0.0.1:{port}/mcp"
    yield process
    process.kill()
    process.wait()


def offered(client):
    return [box["value"] for box in client.open().html.select("#switches [name=tools]")]


def test_all_that_a_server_says_reaches_the_model(odd):
    tools = {tool.name: tool for tool in run(McpServer("n", odd.url).tools())}

    def result(name, /, **arguments):
        return run(tools[f"n__{name}"].run(arguments, PATIENCE))[:2]

    assert result("region", name="eu") == ("In eu", False)
    assert result("count") == ('Found two.\n{"ids": [7, 9]}', False)
    said = "The tool's server reported an error: There is no such repository."
    assert result("refuse") == (said, True)
    odd.kill()
    odd.wait()
    assert result("count")[0].endswith("so nothing was run.")


def test_names_that_would_be_the_same_are_told_apart(start_server, model, tmp_path):
    servers = {
        name: {
            "command": sys.executable,
            "args": [PROGRAM, name],
            "env": ODD,
            "safe": ["搜索"],
        }
        for name in ("知识库", "工单库", "my notes")
    }
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    server = start_server(CHAT_MCP_CONFIG=tmp_path / "mcp.json")
    alice = Client(server.url, cookies_for("alice"))
    until(lambda: "has not answered" not in alice.open().html.text)
    switches = offered(alice)
    assert (len(set(switches)), switches[-1]) == (2 + 3, "my_notes__")

    alice.send("Hi", tools=switches[2:])
    call = model.next_call()
    names = [tool["function"]["name"] for tool in call.body["tools"]]
    assert (len(set(names)), "my_notes__write" in names) == (3 * 9, True)
    searches = names[7::9]
    for index, name in enumerate(searches):
        call.use(name, {}, index)
    call.finish()
    assert model.next_call().results == [f"Searched {name}" for name in servers]


def test_an_admin_adds_a_server_for_a_group(server, alice, model, odd):
    admin, crew = Visitor(admin_cookies()), Group.objects.create(name="Crew")
    crew.user_set.add(User.objects.get(username="alice"))
    fields = {"name": "wiki", "url": odd.url, "headers": "Authorization: Bearer sesame"}
    fields |= {"safe": "whoami", "is_for_everyone": "", "groups": crew.id, "_test": "1"}
    page = admin.submit(admin.open(ADD), "#toolserver_form", **fields)
    assert "It works. Its tools: write, repeat" in said(page)
    assert "sesame" not in str(page.html) + str(vars(ToolServer.objects.get()))
    moved = admin.submit(page, "#toolserver_form", url=f"{odd.url}/elsewhere")
    assert "enter the headers again" in moved.html.text

    assert "wiki__" in offered(alice)
    bob = Client(server.url, cookies_for("bob"))
    refused = [bob.send("Hi", tools=name).status for name in ("wiki__", "wiki__whoami")]
    assert (len(offered(bob)), refused) == (2, [400, 400])
    page = alice.send("Hi", tools="wiki__")
    model.next_call().use("wiki__whoami", {}).finish()
    call = model.next_call()
    assert call.results == ["Bearer sesame"]

    crew.delete()  # which must not open it to everyone
    call.use("wiki__whoami", {}).finish()
    call = model.next_call()
    assert ("tools" in call.body, len(offered(bob))) == (False, 2)
    call.say("Alas").finish()
    assert "tools were not available" in alice.showing(page, "Alas").answer.article.text


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"url": "npx some-server"}, "Enter a valid URL"),
        ({"url": "http://a:b@127.0.0.1/"}, "Keep passwords out"),
        ({"headers": "Bearer sesame"}, "a name, a colon and a value"),
        ({"name": "知识库"}, "letters, numbers"),
    ],
)
def test_a_bad_server_gets_a_clear_error(database, fields, cause):
    admin = Visitor(admin_cookies())
    fields = {"name": "wiki", "url": "http://127.0.0.1/mcp"} | fields
    assert (
        cause in admin.submit(admin.open(ADD), "#toolserver_form", **fields).html.text
    )
    assert not ToolServer.objects.exists()


@pytest.mark.parametrize(
    "refusal",
    [
        "Invalid schema for function 'calculator': array schema missing items.",
        "tools.1.custom.input_schema: JSON schema is invalid.",
        "tools[0].function_declarations[1].parameters.properties: should be non-empty",
    ],
)
def test_only_the_tool_whose_schema_is_refused_is_left_out(alice, model, refusal):
    for is_first in True, False:
        page = alice.send("Hi", tools=["current_time", "calculator"])
        if is_first:
            model.next_call().refuse(400, refusal)
        call = model.next_call()
        assert [t["function"]["name"] for t in call.body["tools"]] == ["current_time"]
        call.say("Hello").finish()
        assert "A tool was left out" in alice.ended(page).answer.article.text
