"""From an empty database to a first answer."""

import json
import re

import httpx
import pytest
from playwright.sync_api import expect

from chatapp.accounts.models import User
from tests.support.holdfast import manage
from tests.support.local_model import NO_PROVIDER, TINY_MODEL
from tests.support.services import free_port
from tests.support.tab import Tab

PASSWORD = "a long walk by the sea"


@pytest.mark.process
def test_the_printed_link_makes_the_first_admin_once(server, context):
    link = server.printed(r"first account at (\S+)")[1]
    assert httpx.get(link.replace("/admin.", "/admin.x")).status_code == 404
    page = context.new_page()
    page.goto(server.url)
    expect(page.get_by_text("There is no account yet")).to_be_visible()

    page.goto(link)
    page.get_by_label("Username").fill("ada")
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    expect(Tab(page).box).to_be_visible()
    assert User.objects.get(username="ada").is_superuser
    assert httpx.get(link).status_code == 404


def test_an_account_made_by_createsuperuser_signs_in_and_out(
    tmp_path, database, server, context
):
    made = manage(
        tmp_path,
        *["createsuperuser", "--noinput", "--username", "ada", "--email", "a@b.test"],
        DATABASE_URL=database,
        DJANGO_SUPERUSER_PASSWORD=PASSWORD,
    )
    assert made.returncode == 0, made.stderr
    page = context.new_page()
    page.goto(server.url)
    for password, outcome in [("wrong", "not correct"), (PASSWORD, "like to ask")]:
        page.fill("input[name=login]", "ada")
        page.fill("input[name=password]", password)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(outcome)

    page.get_by_text("ada", exact=True).click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("input[name=login]")).to_be_visible()


@pytest.mark.timeout(600)
@pytest.mark.settings(CHAT_LOCAL_MODEL=TINY_MODEL, **NO_PROVIDER)
@pytest.mark.usefixtures("tiny_model")
def test_the_real_local_model_answers(tab):
    tab.send("What is the capital of France? Answer in one sentence.")
    expect(tab.text).to_contain_text(re.compile(r"\w+ \w+"), timeout=300_000)
    # It may have finished by now, and then this Stop changes nothing.
    tab.page.evaluate("document.querySelector('#stop')?.click()")
    expect(tab.answer).to_have_attribute("data-status", re.compile("complete|stopped"))
    shown = tab.text.text_content()
    tab.page.reload()
    assert tab.text.text_content() == shown


@pytest.mark.usefixtures("mistralrs")
def test_a_failed_download_says_how_to_connect_a_provider(tmp_path, serve, open_tab):
    hub = {
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "HF_HOME": tmp_path / "hub",
    }
    server = serve(**NO_PROVIDER, **hub)
    tab = open_tab(server.url)
    note = tab.page.locator("#local-model")
    expect(note).to_contain_text("could not be downloaded")
    expect(note).to_contain_text("Ask an admin to connect a model.")
    server.printed("CHAT_OPENAI_BASE_URL")
    tab.send("Hi")
    tab.ends("interrupted", "model_unavailable")


@pytest.mark.timeout(600)
@pytest.mark.settings(CHAT_LOCAL_MODEL=TINY_MODEL, **NO_PROVIDER)
@pytest.mark.usefixtures("tiny_model")
def test_the_real_local_model_keeps_to_a_schema(tab):
    city = {"city": {"enum": ["Paris", "Rome"]}}
    schema = {"properties": city, "required": ["city"], "additionalProperties": False}
    tab.button("Chat options").click()
    tab.page.locator("summary", has_text="Answers as JSON").click()
    tab.page.get_by_label("JSON Schema").fill(json.dumps({"type": "object", **schema}))
    tab.button("Done").click()
    tab.send("What is the capital of France?")
    expect(tab.link("JSON")).to_be_visible(timeout=300_000)
    expect(tab.answer.get_by_role("definition")).to_have_text(re.compile("Paris|Rome"))
