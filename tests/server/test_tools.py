"""Tool calls, against a real MCP server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from chatapp import limits
from chatapp.chat.models import Call, Conversation, Message
from tests.support.client import Client, Page, cookies_for
from tests.support.databases import on_both_databases
from tests.support.holdfast import manage
from tests.support.notes import TOOLS, over_both_transports
from tests.support.waiting import until

HANG = {"text": "once", "then_hang": True}


@pytest.fixture
def server(request, start_server, notes, model):
    mark = request.node.get_closest_marker("settings")
    settings = {"CHAT_ANTHROPIC_BASE_URL": model.url, **(mark.kwargs if mark else {})}
    running = start_server(CHAT_MCP_CONFIG=notes.config, **settings)
    until(
        lambda: (
            "write, repeat"
            in Client(running.url, cookies_for("alice")).open().html.text
        )
    )
    yield running
    assert "Traceback" not in running.output


def decide(client, page, word, number=0):
    url = f"/answers/{page.answer.id}/calls/{number}/{word}/"
    return Page(client.http.post(url, data={"request_id": page.field("request_id")}))


def states():
    return list(Call.objects.order_by("id").values_list("state", flat=True))


@pytest.fixture
def awaiting(alice, model):
    """Has the model ask to write these notes, and gives the page that then shows."""

    def ask(*arguments):
        page, call = alice.send("Hi", tools=TOOLS), model.next_call()
        for index, each in enumerate(arguments):
            call.use("notes__write", each, index)
        call.finish("tool_calls")
        return alice.ended(page)

    return ask


@on_both_databases
def test_calls_wait_for_every_decision_and_each_runs_once(
    alice, model, notes, awaiting
):
    page = awaiting({"text": "yes"}, {"text": "no"})
    assert (page.answer.status, states()) == ("complete", ["awaiting"] * 2)
    assert not Message.objects.exclude(lease_expires_at=None).exists()
    bob = Client(alice.http.base_url, cookies_for("bob"))
    assert decide(bob, page, "allow").status == 404

    decide(alice, page, "deny", 1)
    decide(alice, page, "allow", 1)  # from a tab that is out of date
    assert (notes.written, Message.objects.count()) == ([], 2)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: decide(alice, page, "allow"), range(4)))
    call = model.next_call()
    results = ["Wrote yes", "Error: The user did not allow this call."]
    assert call.results == results
    call.say("Done").finish()

    alice.retry(alice.ended(page))
    assert model.next_call().results == results
    assert (notes.written, len(model.calls)) == (["yes"], 3)


def test_a_tool_is_allowed_for_its_chat_until_the_user_says_otherwise(
    alice, model, notes, awaiting
):
    page = awaiting({"text": "one"}, {"text": "two"})
    for _ in range(2):
        decide(alice, page, "allow-for-chat")
    model.next_call().use("notes__write", {"text": "three"}).finish()
    call = model.next_call()
    assert notes.written == ["one", "two", "three"]
    call.say("Done").finish()
    page = alice.when(page, lambda a: (a.text, a.status) == ("Done", "complete"))

    awaiting({"text": "in another chat"})
    fields = {"title": "Hi", "tools": TOOLS, "ask_again": "notes__write"}
    alice.http.post(f"{page.path}options/", data=fields)
    page = alice.send("More", page)
    model.next_call().use("notes__write", {"text": "four"}).finish()
    alice.ended(page)
    assert states() == ["done"] * 3 + ["awaiting"] * 2


def test_whatever_is_wrong_with_a_call_goes_back_to_the_model(alice, model, notes):
    alice.send("Hi", tools=TOOLS)
    call = model.next_call()
    assert [tool["function"]["name"] for tool in call.body["tools"]] == TOOLS
    made = [
        ("current_time", {}, "There is no tool named 'current_time'"),
        ("notes__write", '{"text": "cut', "not a JSON object"),
        ("notes__write", {"text": 5}, "$.text: 5 is not of type 'string'"),
        ("calculator", '{"expression": 1e999}', "not a JSON object"),
        ("functions.get weather", {}, "There is no tool"),
        ("notes__fail", "", "Error: "),
        ("notes__repeat", {"text": "\0x", "times": 30_000}, "10000 more characters"),
        ("calculator", {"expression": "6*7"}, "42"),
    ]
    for index, (name, arguments, _) in enumerate(made):
        call.use(name, arguments, index)
    call.finish("stop")  # as Gemini does after a call
    following = model.next_call()
    for result, (_, _, words) in zip(following.results, made, strict=True):
        assert words in result
    sent_back = following.body["messages"][2]["tool_calls"]
    assert sent_back[1]["function"]["arguments"] == "{}"
    assert sent_back[4]["function"]["name"] == "functions_get_weather"
    assert notes.written == []


def test_a_stop_that_comes_as_a_round_ends_stops_the_next(alice, model):
    page = alice.send("Hi", tools=TOOLS)
    model.next_call().use("unknown", {}).finish()
    model.next_call().use("unknown", {}).finish()
    running = model.next_call()
    assert alice.stop(page).answer.status == "stopped"
    assert running.hung_up()


def test_with_no_tools_on_offer_earlier_calls_are_told_in_words(alice, model):
    page = alice.send("Hi", tools=TOOLS)
    model.next_call().use("calculator", {"expression": "6*7"}).finish()
    model.next_call().say("So.").finish()
    page = alice.when(page, lambda a: (a.text, a.status) == ("So.", "complete"))
    Conversation.objects.update(tools=[])
    alice.send("Thanks", page)
    told = '(I called calculator with {"expression": "6*7"}. Result: 42)\n\nSo.'
    assert model.next_call().turns[1:] == [("assistant", told), ("user", "Thanks")]


@over_both_transports
@pytest.mark.process
def test_stop_cancels_a_running_call(server, alice, model, notes, awaiting):
    page = decide(alice, awaiting(HANG), "allow")
    until(lambda: notes.written)
    page = alice.stop(page)
    assert (page.answer.status, states()) == ("stopped", ["cancelled"])
    until(lambda: notes.has_returned)
    until(lambda: not notes.processes_of(server))
    alice.retry(page)
    assert "may or may not" in model.next_call().results[0]
    assert notes.written == ["once"]


@on_both_databases
@pytest.mark.settings(CHAT_LEASE_SECONDS=3)
@pytest.mark.process
def test_after_a_crash_the_outcome_is_unknown_and_nothing_runs_again(
    server, alice, model, notes, awaiting
):
    page = awaiting(HANG, {"text": "never"})
    decide(alice, page, "allow", 1)
    page = decide(alice, page, "allow")
    until(lambda: notes.written)
    server.kill()
    server.start()
    page = alice.ended(page)
    assert states() == ["unknown", "skipped"]
    assert "Outcome unknown" in page.html.text

    alice.send("What happened?", page)
    call = model.next_call()
    roles = [role for role, _ in call.turns]
    assert roles == ["user", "assistant", "tool", "tool", "assistant", "user"]
    assert notes.written == ["once"]


@pytest.mark.settings(CHAT_TOOL_SECONDS=2)
def test_a_tool_that_hangs_or_has_gone_is_an_error(alice, model, notes, awaiting):
    decide(alice, awaiting(HANG), "allow")
    call = model.next_call()
    assert "No result came in 2 s" in call.results[0]
    notes.process.kill()
    call.use("notes__repeat", {"text": "x"}).finish()
    assert "nothing was run" in model.next_call().results[1]


def test_a_turn_cut_off_in_mid_call_breaks_no_later_request(alice, model, notes):
    page = alice.send("Hi", tools=TOOLS)
    model.next_call().use("notes__repeat", {"text": "x"}).use(
        "calculator", "{", 1
    ).drop()
    alice.send("Again", alice.ended(page))
    assert (model.next_call().turns, states()) == ([("user", "Hi\n\nAgain")], [])


def test_writing_on_passes_over_a_call_for_good(alice, model, notes, awaiting):
    page = awaiting({"text": "no"})
    alice.send("Never mind", page)
    assert model.next_call().results == ["Error: This call was not run."]
    decide(alice, page, "allow")
    assert (states(), Message.objects.count()) == (["skipped"], 4)


def test_rounds_end_at_the_limit(alice, model):
    page = alice.send("Hi", tools=TOOLS)
    for _ in range(limits.TOOL_ROUNDS + 1):
        model.next_call().use("unknown", {}).finish()
    page = alice.when(page, lambda answer: answer.reason)
    assert (page.answer.reason, len(states())) == (
        "too_many_rounds",
        limits.TOOL_ROUNDS,
    )


def test_anthropic_gets_its_signed_thinking_back_and_no_other_model_does(alice, model):
    page, call = (
        alice.send("Hi", tools=TOOLS, model="anthropic:alpha"),
        model.next_call(),
    )
    assert call.body["tools"][0]["input_schema"]["required"] == ["expression"]
    hidden = {"type": "redacted_thinking", "data": "opaque"}
    call.event("content_block_start", index=9, content_block=hidden)
    call.think("Hm \0").think("yes")
    signature = {"type": "signature_delta", "signature": "signed-ab12"}
    call.event("content_block_delta", index=0, delta=signature)
    arguments = {"expression": "6*7"}
    call.say("Let me see.").use("calculator", arguments).finish("tool_use")

    call = model.next_call()
    result = {"type": "tool_result", "tool_use_id": "id0", "is_error": False}
    assert [content for _, content in call.turns[1:]] == [
        [
            hidden,
            {"type": "thinking", "thinking": "Hm \0yes", "signature": "signed-ab12"},
            {"type": "text", "text": "Let me see."},
            {"type": "tool_use", "id": "id0", "name": "calculator", "input": arguments},
        ],
        [result | {"content": "42"}],
    ]
    call.say("42").finish()
    page = alice.when(
        page, lambda answer: answer.text == "42" and answer.status == "complete"
    )
    alice.send("Thanks", page, model="anthropic:beta")
    assert "signed-ab12" not in json.dumps(model.next_call().body)
    assert "signed-ab12" not in str(page.html) + alice.http.get("/export/").text


def test_openai_dialects_get_their_reasoning_and_signatures_back(alice, model):
    alice.send("Hi", tools=TOOLS)
    call, detail = model.next_call(), {"type": "reasoning.text", "index": 0}
    call.think("Hm, ").think("yes")
    for piece in ({"text": "a"}, {"text": "b"}, {"signature": "signed-ab12"}):
        call.data(choices=[{"delta": {"reasoning_details": [detail | piece]}}])
    extra = {"extra_content": {"google": {"thought_signature": "sealed"}}}
    fragment = {"id": "a", "function": {"name": "unknown"}, **extra}
    call.data(choices=[{"delta": {"tool_calls": [fragment]}}]).finish()

    said = model.next_call().body["messages"][2]
    assert said["reasoning_content"] == "Hm, yes"
    assert said["reasoning_details"] == [
        detail | {"text": "ab", "signature": "signed-ab12"}
    ]
    assert said["tool_calls"][0]["extra_content"] == extra["extra_content"]


@pytest.mark.process
def test_a_server_that_is_away_costs_no_choice_and_no_approval(
    server, alice, notes, awaiting
):
    page = awaiting({"text": "later"})
    notes.process.kill()
    server.kill()
    server.start()
    assert "cannot be reached" in decide(alice, page, "allow").error
    assert states() == ["awaiting"]
    switches = alice.open(page.path).html.select_one("#switches")
    assert "notes This server has not answered" in switches.text
    assert [box["value"] for box in switches.select("[checked]")] == TOOLS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"mcpServers": {},}', "line 1"),
        ("[]", "mcpServers"),
        ('{"mcpServers": {"a": {}}}', '"a" needs either'),
        ('{"mcpServers": {"a": {"command": "x", "args": "-v"}}}', "a list of strings"),
        ('{"mcpServers": {"a": {"url": "localhost", "save": []}}}', '"save"'),
    ],
)
def test_a_wrong_server_file_says_what_is_wrong(tmp_path, content, words):
    (tmp_path / "mcp.json").write_text(content, encoding="utf-8-sig")
    result = manage(tmp_path, "check", CHAT_MCP_CONFIG="mcp.json")
    assert (result.returncode, "CHAT_MCP_CONFIG" in result.stderr) == (1, True)
    assert words in result.stderr
