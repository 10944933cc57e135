"""The local model's process. The page's part is in `browser/test_first_run.py`."""

import pytest

from tests.support.local_model import NO_PROVIDER, TINY_MODEL
from tests.support.processes import child_with, is_gone
from tests.support.waiting import until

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
