"""What each release stored opens, whole, in this one."""

import json
import subprocess
import tarfile
import uuid

import pytest

from chatapp import __version__
from chatapp.accounts.models import User
from chatapp.attachments.finding import find
from chatapp.attachments.models import Attachment
from chatapp.catalog.models import Provider
from chatapp.chat.models import Conversation, Report
from chatapp.spending.models import UsageRecord
from tests.releases.snapshot import PASSWORD, PROVIDER_KEY, RELEASES, snapshot
from tests.releases.team import belongings
from tests.support.client import Client, cookies_for
from tests.support.databases import connected_to
from tests.support.services import program
from tests.support.staff import admin_cookies

PDF_TEXTS = {"0.1.0": "Page one\n\n"}  # as each release read it
VERSIONS = sorted({__version__, *(path.name for path in RELEASES.glob("[0-9]*"))})


@pytest.fixture(params=[f"{v}/{db}" for v in VERSIONS for db in ("sqlite", "postgres")])
def dump(request):
    return RELEASES / request.param


@pytest.fixture
def database(request, dump, tmp_path):
    """Restored, and not yet migrated."""
    with tarfile.open(f"{dump}.tar.gz") as archive:
        archive.extractall(tmp_path / "restored", filter="data")
    url = f"sqlite:///{tmp_path}/restored/holdfast.sqlite3"
    if dump.name == "postgres":
        postgres, name = request.getfixturevalue("postgres"), f"t{uuid.uuid4().hex}"
        postgres.execute(f"CREATE DATABASE {name}")
        url, script = postgres.url(name), tmp_path / "restored" / "postgres.sql"
        options = ["--quiet", "--set=ON_ERROR_STOP=1", "--file", script, url]
        subprocess.run([program("psql", "postgresql"), *options], check=True)
    with connected_to(url):
        yield url


def test_a_release_opens_whole_and_goes_on(dump, serve, model, tmp_path):
    server = serve(CHAT_DATA_DIR=tmp_path / "restored", CHAT_LEASE_SECONDS=3)
    Provider.objects.filter(name="own").update(base_url=f"{model.url}/v1")
    assert User.objects.get(username="alice").check_password(PASSWORD)
    alice = Client(server.url, cookies_for("alice"))

    shown = json.loads(dump.with_name("shown.json").read_text(encoding="utf-8"))
    assert snapshot(alice) == shown
    assert "Why tides?" in alice.open("/search/?q=潮汐").html.main.text
    answers = [message["id"] for message in shown if message["status"]]
    usage = UsageRecord.objects.filter(user__username="alice")
    assert sorted(usage.values_list("answer_id", flat=True)) == answers
    if dump.parent.name != "0.1.0":  # which kept only chats
        kept = json.loads(dump.with_name("kept.json").read_text(encoding="utf-8"))
        assert belongings(server) == kept

    admin = Client(server.url, admin_cookies())
    transcripts = [admin.open(f"/admin/review/answers/{id_}/") for id_ in answers]
    assert {page.status for page in transcripts} == {200}
    for words in "It never ends.", "Limit raised.", "Wrong key":
        assert any(words in page.html.text for page in transcripts)

    pdf = Attachment.objects.get(name__endswith=".pdf")
    assert pdf.read_text() == PDF_TEXTS.get(dump.parent.name, "[page 1]\nPage one")
    assert [hit.text.strip() for hit in find([pdf], "pages", 5)] == ["Page one"]

    assert list(Report.objects.values_list("note", flat=True)) == ["It never ends."]

    for chat in Conversation.objects.filter(owner__username="alice"):
        alice.send("Go on", alice.open(chat.get_absolute_url()), model="own:alpha")
        call = model.next_call()
        assert call.headers["Authorization"] == f"Bearer {PROVIDER_KEY}"
        assert call.turns != [("user", "Go on")]
        call.say("Gladly").finish()
    assert "Traceback" not in server.output
