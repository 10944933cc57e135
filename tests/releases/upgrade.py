"""Upgrades a running installation of the last release, with a browser left open.

HOLDFAST_BEFORE=path/to/its/bin/holdfast bin/test tests/releases/upgrade.py
"""

import os
import uuid

import pytest
from playwright.sync_api import expect

from tests.releases.snapshot import PASSWORD
from tests.support.files import pdf
from tests.support.holdfast import manage
from tests.support.tab import Tab


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """Empty, for the last release to migrate."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/holdfast.sqlite3"
    postgres, name = request.getfixturevalue("postgres"), f"t{uuid.uuid4().hex}"
    postgres.execute(f"CREATE DATABASE {name}")
    return postgres.url(name)


@pytest.fixture
def before(serve, database, tmp_path):
    command = [os.environ["HOLDFAST_BEFORE"]]
    server = serve(command=command, CHAT_SHUTDOWN_SECONDS=1, CHAT_LEASE_SECONDS=3)
    made = manage(
        server.data_dir.parent,
        *("createsuperuser", "--noinput", "--username=alice", "--email=a@example.com"),
        command=command,
        DATABASE_URL=database,
        DJANGO_SUPERUSER_PASSWORD=PASSWORD,
    )
    made.check_returncode()
    return server


@pytest.mark.parametrize(
    ("ending", "reason"), [("terminate", "server_shutdown"), ("kill", "server_lost")]
)
def test_the_open_tab_keeps_its_words_its_draft_and_its_sign_in(
    before, serve, context, model, ending, reason
):
    tab = Tab(context.new_page())
    tab.page.goto(before.url)
    tab.page.locator("[name=login]").fill("alice")
    tab.page.locator("[name=password]").fill(PASSWORD)
    tab.page.keyboard.press("Enter")
    expect(tab.box).to_be_visible()
    tab.page.wait_for_load_state()
    file = {"name": "a.pdf", "mimeType": "application/pdf", "buffer": pdf("Dues: 40")}
    with tab.page.expect_response("**/attachments/"):
        tab.page.locator("[type=file]").set_input_files(file)
    tab.send("How much?")
    model.next_call().say("It is **for", "ty")
    tab.shows("It is forty")
    tab.box.fill("Half a thought")

    getattr(before, ending)()
    before.process.wait()
    after = serve(port=before.port, CHAT_DATA_DIR=before.data_dir)

    tab.ends("interrupted", reason)
    tab.shows("It is forty")
    expect(tab.box).to_have_value("Half a thought")
    tab.button("Continue").click()
    call = model.next_call()
    assert "Dues: 40" in call.turns[0][1]
    assert call.turns[1] == ("assistant", "It is **forty")
    call.say("A day.").finish()
    tab.shows("A day.")
    tab.ends("complete")
    tab.page.reload()
    expect(tab.box).to_have_value("Half a thought")
    assert "Traceback" not in after.output
