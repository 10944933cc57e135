import uuid
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group
from django.utils import timezone

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment, Passage
from chatapp.chat import deletion
from chatapp.chat.models import Conversation
from chatapp.projects.models import Project
from chatapp.review.models import Read
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.files import manual, picture
from tests.support.history import chat
from tests.support.staff import Visitor, post


@pytest.fixture
def bob(server):
    return Client(server.url, cookies_for("bob"))


@pytest.fixture
def crew(alice, bob):
    group = Group.objects.create(name="Crew")
    group.user_set.set(User.objects.filter(username__in=["alice", "bob"]))
    return group


def new_project(client, name="Harbour", **fields):
    id_ = uuid.uuid4()
    post(client, "/projects/new/", id=id_, name=name, **fields)
    return Project.objects.get(id=id_)


def add(client, project, name, data):
    files, fields = {"file": (name, data)}, {"project": str(project.id)}
    return client.http.post("/attachments/", files=files, data=fields)


def page_of(client, project):
    return client.open(project.get_absolute_url())


def listed(page, where="#chats > ul:not(.projects)"):
    return [link.text for link in page.html.select(f"{where} .row[id]")]


@on_both_databases
def test_a_chat_starts_with_the_projects_instructions_files_model_and_tools(
    alice, model
):
    setup = {
        "instructions": "Be nautical.",
        "usual_model": "openai:beta",
        "tools": "calculator",
    }
    project = new_project(alice, **setup)
    add(alice, project, "fees.txt", b"Old fees")
    add(alice, project, "fees.txt", b"Fees: 40")
    add(alice, project, "map.png", picture())
    page = page_of(alice, project)
    assert page.html.select_one("[name=tools][checked]")["value"] == "calculator"
    assert page.html.select_one("#models [selected]")["value"] == "openai:beta"

    page = alice.send("How much?", page, instructions="Be brief.")
    call = model.next_call()
    assert (call.body["model"], call.system[:23]) == (
        "beta",
        "Be nautical.\n\nBe brief.",
    )
    image, words = call.turns[0][1]
    assert words["text"].startswith('<file name="fees.txt">\nFees: 40\n</file>')
    assert (image["type"], Attachment.objects.count()) == ("image_url", 2)
    assert (listed(page), listed(page, ".projects")) == ([], ["How much?"])


def test_the_forms_take_a_repeat_a_stale_tab_and_bad_input(alice, crew):
    tab = Visitor(cookies_for("alice"))
    form = tab.open("/projects/new/")
    assert tab.submit(form, name=" ").status == 400
    for _ in range(2):
        tab.submit(form, name=" <b>Harbour ")
    project = Project.objects.get(name="<b>Harbour")

    stale = tab.open(f"{project.get_absolute_url()}edit/")
    tab.submit(stale, instructions="New", group=crew.id)
    tab.submit(stale, name="Port")
    project.refresh_from_db()
    assert (project.name, project.instructions, project.group) == ("Port", "New", crew)
    other = Group.objects.create(name="Not hers")
    assert tab.submit(stale, group=other.id).status == 400


def test_a_project_has_only_so_many_files(alice, monkeypatch):
    monkeypatch.setattr(limits, "PROJECT_FILES", 1)
    project = new_project(alice)
    add(alice, project, "a.txt", b"A")
    assert "up to 1 files" in add(alice, project, "b.txt", b"B").json()["error"]
    file = Attachment.objects.get()
    for _ in range(2):
        assert (
            post(alice, f"{project.get_absolute_url()}files/{file.id}/remove/").status
            == 200
        )
    assert not Attachment.objects.exists()


def test_chats_move_singly_and_together_but_only_ones_own(alice, bob):
    project, theirs = new_project(alice), new_project(bob)
    one, two, bobs = (
        chat("One", "A"),
        chat("Two", "B"),
        chat("His", "C", username="bob"),
    )
    post(alice, "/chats/move/", chat=[one.id, two.id, bobs.id], to=project.id)
    assert set(project.chats.all()) == {one, two}
    assert post(alice, "/chats/move/", chat=one.id, to=theirs.id).status == 400

    options = f"{one.get_absolute_url()}options/"
    post(alice, options, title="By a script")
    assert project.chats.count() == 2
    post(alice, options, title="One", project="")
    assert (project.chats.get(), listed(alice.open())) == (two, ["One"])


@on_both_databases
@pytest.mark.settings(CHAT_CONTEXT_TOKENS=8000)
@pytest.mark.parametrize("ending", ["unshared", "left the group"])
def test_a_member_uses_it_until_the_share_ends(alice, bob, crew, model, ending):
    project = new_project(alice, instructions="Be nautical.", group=crew.id)
    url = add(alice, project, "a.pdf", manual(20)).json()["file"]["url"]
    assert add(bob, project, "b.txt", b"B").status_code == 404
    assert bob.open(f"{project.get_absolute_url()}edit/").status == 404
    assert "max-age=0" in bob.http.get(url).headers["Cache-Control"]

    start = page_of(bob, project)
    page = bob.send("Bob asks", start)
    model.next_call().use("read_file", {"file": "a.pdf", "first_page": 9}).finish()
    call = model.next_call()
    assert ("code9." in call.results[0], "nautical" in call.system) == (True, True)
    assert "Bob asks" not in page_of(alice, project).html.text

    if ending == "unshared":
        post(alice, f"{project.get_absolute_url()}edit/", name="Harbour")
    else:
        crew.user_set.remove(User.objects.get(username="bob"))
    call.use("read_file", {"file": "a.pdf"}).finish()
    call = model.next_call()
    assert ("code" in str(call.turns), "nautical" in call.system) == (False, False)
    statuses = [bob.open(path).status for path in (start.path, url, f"{url}text/")]
    assert statuses == [404, 404, 403]
    page = bob.open(page.path)
    assert ("no longer shared" in page.html.text, "Bob asks" in listed(page)) == (
        True,
        True,
    )
    refused = bob.send("Kept", start)
    assert ("no longer available" in refused.error, refused.draft) == (True, "Kept")


@on_both_databases
@pytest.mark.parametrize(
    ("answer", "left"), [("keep", {"Hers", "His"}), ("delete", {"His"})]
)
def test_deleting_asks_about_ones_own_chats(alice, crew, answer, left):
    project = new_project(alice, group=crew.id)
    add(alice, project, "a.txt", b"A")
    project.chats.add(chat("Hers", "A"), chat("His", "B", username="bob"))
    path = f"{project.get_absolute_url()}delete/"
    assert "Delete my 1 chat in it too" in alice.open(path).html.text
    post(alice, path, chats=answer)
    assert set(Conversation.objects.values_list("title", flat=True)) == left
    assert (Project.objects.count(), Passage.objects.count()) == (0, 0)


@on_both_databases
def test_retention_spares_a_project_in_use_and_its_files(alice):
    used, idle = new_project(alice, "Used"), new_project(alice, "Idle")
    long_ago = timezone.now() - timedelta(days=99)
    for project in used, idle:
        add(alice, project, f"{project.name}.txt", b"A")
    idle.chats.add(chat("Old", "A"))
    Conversation.objects.update(active_at=long_ago)
    used.chats.add(chat("New", "B"))
    Project.objects.update(changed_at=long_ago)
    Attachment.objects.update(created_at=long_ago)
    alice.upload("draft.txt", b"It sweeps unsent files.")
    while deletion.expire_one(timezone.now() - timedelta(days=30)):
        pass
    assert Project.objects.get() == used
    assert [file.name for file in Attachment.objects.all()] == ["Used.txt", "draft.txt"]


@on_both_databases
def test_export_review_and_leaving_cover_projects(alice, bob, crew, reviewer, tmp_path):
    project = new_project(alice, instructions="Be nautical.", group=crew.id)
    add(alice, project, "a.txt", b"Fees: 40")
    his = chat("His", "B", username="bob")
    project.chats.add(chat("Hers", "A"), his)

    export = alice.http.get("/export/").json()
    [exported], [hers] = export["projects"], export["conversations"]
    assert (exported["instructions"], exported["group"]) == ("Be nautical.", "Crew")
    assert (exported["files"][0]["text"], hers["project"]) == (
        "Fees: 40",
        exported["id"],
    )
    assert bob.http.get("/export/").json()["projects"] == []

    transcript = reviewer.open(f"/admin/review/chats/{his.id}/").html
    assert "Be nautical." in transcript.text
    assert (
        "Fees: 40"
        in reviewer.open(transcript.find("a", string="a.txt")["href"]).html.text
    )
    assert Read.objects.filter(route="file").count() == 1

    post(alice, "/accounts/delete/", username="alice")
    assert (Project.objects.count(), Conversation.objects.get()) == (0, his)
    assert [*tmp_path.glob("*/data/uploads/*/*")] == []
