"""Real programs, on a real socket."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.support.api import CHAT_TOOLS, HELLO, refusal, saved, sdk_for
from tests.support.holdfast import ROOT
from tests.support.local_model import NO_PROVIDER, TINY_MODEL
from tests.support.waiting import PATIENCE, in_background

pytestmark = pytest.mark.process


@pytest.fixture
def llm(server, key, tmp_path):
    """simonw's command, set up as its manual says for a compatible server."""

    def run(model_name, *arguments, patience=PATIENCE):
        described = {
            "model_id": "ours",
            "model_name": model_name,
            "api_key_name": "ours",
        }
        described |= {"api_base": f"{server.url}/v1", "supports_tools": True}
        (tmp_path / "extra-openai-models.yaml").write_text(json.dumps([described]))
        (tmp_path / "keys.json").write_text(json.dumps({"ours": key}))
        done = subprocess.run(
            [sys.executable, "-m", "llm", "--model", "ours", *arguments],
            env=os.environ | {"LLM_USER_PATH": str(tmp_path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=patience,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_llm_runs_its_own_tool(llm, model):
    tool = "def double(number: int): return 2 * number"
    output = in_background(
        lambda: llm("alpha", "--functions", tool, "-s", "Add.", "Go")
    )
    model.next_call().use("double", {"number": 21}).finish()
    call = model.next_call()
    call.say("It is 42.").finish()
    assert (call.system, call.results) == ("Add.", ["42"])
    assert output().strip() == "It is 42."


@pytest.mark.timeout(600)
@pytest.mark.settings(CHAT_LOCAL_MODEL=TINY_MODEL, **NO_PROVIDER)
@pytest.mark.usefixtures("tiny_model")
def test_both_clients_reach_the_local_model(server, key, llm):
    question = "What is the capital of France?"
    options = ["-o", "max_tokens", "12", "-o", "temperature", "0"]
    assert "Paris" in llm(TINY_MODEL, question, *options, patience=300)

    sdk = sdk_for(server.url, key).with_options(timeout=250)
    schema = {"type": "object", "properties": {"city": {"const": "Paris"}}}
    schema |= {"required": ["city"], "additionalProperties": False}
    wanted = {"format": {"type": "json_schema", "name": "a", "schema": schema}}
    response = sdk.responses.create(model=TINY_MODEL, input=question, text=wanted)
    assert json.loads(response.output_text) == {"city": "Paris"}
    assert response.usage.output_tokens

    create = sdk.chat.completions.create
    error = refusal(lambda: create(model=TINY_MODEL, messages=HELLO, tools=CHAT_TOOLS))
    assert error.param == "tools"


@pytest.fixture
def manuals_script(server, key):
    manual = (ROOT / "docs/api.md").read_text()
    script = re.search(r"```python\n(.+?)```", manual, re.S)[1]
    with subprocess.Popen(
        [sys.executable, "-c", script.replace("MODEL", "alpha")],
        env=os.environ | {"OPENAI_BASE_URL": f"{server.url}/v1", "OPENAI_API_KEY": key},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as program:
        yield program
        program.kill()


def test_the_manuals_script_ends_with_its_answer(manuals_script, model):
    model.next_call().say("The", " end.").finish()
    assert manuals_script.communicate(timeout=PATIENCE) == ("The end.", "")


@pytest.mark.settings(CHAT_LEASE_SECONDS=1)
def test_the_manuals_script_prints_each_word_once_across_a_kill(
    server, manuals_script, model
):
    call = model.next_call().say("Shown.\n")
    assert manuals_script.stdout.readline() == "Shown.\n"
    call.say("Saved.")
    saved("Shown.\nSaved.")
    server.kill()
    server.start()
    manuals_script.wait(PATIENCE)
    assert manuals_script.stdout.read() == "Saved."
    assert "went down before this answer finished" in manuals_script.stderr.read()
    assert len(model.calls) == 1
