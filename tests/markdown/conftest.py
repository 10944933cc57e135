import logging

import pytest


@pytest.fixture(params=["bleach", "nh3"])
def sanitizer(request, monkeypatch):
    monkeypatch.setenv("CHAT_SANITIZER", request.param)


@pytest.fixture
def no_fallback():
    """Makes a failure raise, where it would be logged and shown as plain text."""

    def reraise(record):
        raise  # the exception being handled

    logger = logging.getLogger("streaming.markdown.view")
    logger.addFilter(reraise)
    yield
    logger.removeFilter(reraise)
