"""The local model's process. The page's part is in `browser/test_first_run.py`."""

import socket

import pytest

from chatapp.catalog.models import LOCAL, Provider
from tests.support.local_model import NO_PROVIDER, TINY_MODEL
from tests.support.processes import child_with, is_gone
from tests.support.waiting import PATIENCE, until

ENDLESS = '{"type": "array", "items": {"const": "word"}, "minItems": 500}'


@pytest.mark.process
@pytest.mark.timeout(600)
@pytest.mark.settings(CHAT_LOCAL_MODEL=TINY_MODEL, **NO_PROVIDER)
@pytest.mark.usefixtures("tiny_model")
def test_it_is_loaded_again_after_its_death_and_goes_with_the_server(server, alice):
    def running(page):
        return until(
            lambda: (now := alice.open(page.path)).answer.cursor and now, patience=250
        )

    page = running(alice.send("List some words.", schema=ENDLESS))
    child_with(server, "mistralrs").kill()
    page = alice.ended(page)
    assert page.answer.status == "interrupted"

    page = running(alice.retry(page))
    assert page.answer.status == "streaming"
    second = child_with(server, "mistralrs")
    server.kill()
    until(lambda: is_gone(second.pid))


@pytest.mark.process
@pytest.mark.timeout(600)
@pytest.mark.settings(CHAT_LOCAL_MODEL=TINY_MODEL, **NO_PROVIDER)
@pytest.mark.usefixtures("tiny_model")
def test_off_the_menu_it_ends_and_back_on_it_answers_again(server, alice):
    until(lambda: f"{TINY_MODEL} is ready" in server.output, patience=250)
    child = child_with(server, "mistralrs")
    Provider.objects.update_or_create(name=LOCAL, defaults={"is_enabled": False})
    until(lambda: is_gone(child.pid))

    Provider.objects.update(is_enabled=True)
    page = alice.send("List some words.", schema=ENDLESS)
    until(lambda: alice.open(page.path).answer.cursor, patience=250)


@pytest.mark.usefixtures("mistralrs")
def test_connecting_a_provider_drops_its_download(tmp_path, serve, model):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.settimeout(PATIENCE)
        server = serve(
            HF_ENDPOINT=f"http://127.0.0.1:{hub.getsockname()[1]}",
            HF_HOME=tmp_path / "hub",
            **NO_PROVIDER,
        )
        with hub.accept()[0]:
            child = child_with(server, "mistralrs")
            Provider.objects.create(name="ours", base_url=f"{model.url}/v1")
            until(lambda: is_gone(child.pid))
    assert "not available" not in server.output
