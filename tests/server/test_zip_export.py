"""The zip holds the files that its JSON names, and no others."""

import io
import json
import uuid
import zipfile

import pytest

from chatapp.accounts.models import User
from chatapp.chat import turns
from chatapp.chat.files import store_upload
from chatapp.chat.models import Conversation
from tests.support.databases import on_both_databases
from tests.support.files import picture, uploaded


@pytest.fixture
def owner(alice):
    return User.objects.get()


def new_picture(owner):
    return store_upload(owner, "a.png", uploaded(picture()))


def asking(text, *files):
    return turns.Question(text, files), "openai:alpha", uuid.uuid4()


def exported(client):
    """The chats' titles, and the names of the other members."""
    with zipfile.ZipFile(io.BytesIO(client.http.get("/export/zip/").content)) as zip_:
        chats = json.loads(zip_.read("holdfast.json"))["conversations"]
        return [chat["title"] for chat in chats], zip_.namelist()[1:]


@on_both_databases
def test_api_chats_and_their_pictures_are_left_out(alice, owner):
    of_the_page, of_both, of_the_api = (new_picture(owner) for _ in range(3))
    turns.begin(Conversation(owner=owner), *asking("Page", of_the_page, of_both))
    turns.begin_for_api(owner, *asking("Program", of_both, of_the_api))

    assert exported(alice) == (
        ["Page"],
        [f"files/{of_the_page.id}", f"files/{of_both.id}"],
    )


def test_a_file_is_there_once_and_a_drafts_is_not(alice, owner):
    often_used, of_a_project, _unsent = (new_picture(owner) for _ in range(3))
    for title in "One", "Two":
        turns.begin(Conversation(owner=owner), *asking(title, often_used))
    owner.projects.create(name="Port").files.add(often_used, of_a_project)

    assert exported(alice) == (
        ["One", "Two"],
        [f"files/{often_used.id}", f"files/{of_a_project.id}"],
    )
