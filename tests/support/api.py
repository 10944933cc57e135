"""OpenAI's own SDK, as Alice's program."""

import httpx
import openai
import pytest

from chatapp.accounts.models import User
from chatapp.api_keys import keys
from chatapp.chat.models import Message
from tests.support.client import NO_CERTIFICATES, transports
from tests.support.waiting import PATIENCE, in_background, until

HELLO = [{"role": "user", "content": "Hello"}]
WEATHER = {
    "name": "weather",
    "description": "Today's",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
}
CHAT_TOOLS = [{"type": "function", "function": WEATHER}]
RESPONSES_TOOLS = [{"type": "function", **WEATHER}]


def key_for(username="alice", name="script"):
    return keys.create(User.objects.get_or_create(username=username)[0], name)


def http_for(url, key):
    return httpx.Client(
        base_url=f"{url}/v1",
        headers={"Authorization": f"Bearer {key}"},
        timeout=PATIENCE,
        transport=transports.get(url),
        verify=NO_CERTIFICATES,
    )


def sdk_for(url, key, *, is_strict=False, max_retries=0):
    """A strict one checks each reply against the SDK's own types."""
    return openai.OpenAI(
        base_url=f"{url}/v1",
        api_key=key,
        max_retries=max_retries,
        timeout=PATIENCE,
        http_client=http_for(url, key) if url in transports else None,
        _strict_response_validation=is_strict,
    )


@pytest.fixture
def key(database):
    return key_for()


@pytest.fixture
def sdk(server, key):
    return sdk_for(server.url, key)


@pytest.fixture
def strict_sdk(server, key):
    return sdk_for(server.url, key, is_strict=True)


@pytest.fixture
def api(server, key):
    return http_for(server.url, key)


def asking(create, **request):
    """Starts the request, and returns a function that waits for its reply."""
    return in_background(lambda: create(**{"model": "alpha", **request}))


def chatting(sdk, **request):
    return asking(sdk.chat.completions.create, **{"messages": HELLO, **request})


def responding(sdk, **request):
    return asking(sdk.responses.create, **{"input": "Hello", **request})


def refusal(wait):
    with pytest.raises(openai.APIError) as raised:
        wait()
    return raised.value


def answers():
    return Message.objects.filter(role="assistant").order_by("id")


def ended_answer():
    until(lambda: not answers().last().is_streaming)
    return answers().last()


def saved(text):
    until(lambda: answers().last().text == text)


def read_until(stream, text):
    """The events up to the one that brings this text."""
    events = []
    for event in stream:
        events.append(event)
        if text in event.model_dump_json():
            return events
    pytest.fail(f"The stream ended without {text!r}.")
