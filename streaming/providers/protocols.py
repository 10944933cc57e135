"""Every protocol that a provider can speak. A new one is a module, and a line here."""

from typing import NamedTuple

from streaming.providers.anthropic import Anthropic
from streaming.providers.http import HttpProvider
from streaming.providers.openai import OpenAI, OpenAIChat, OpenAIResponses


class Protocol(NamedTuple):
    label: str
    client: type[HttpProvider]


# The keys are stored with providers, so they stay.
PROTOCOLS = {
    "openai": Protocol("OpenAI-compatible", OpenAI),
    "chat": Protocol("OpenAI Chat Completions", OpenAIChat),
    "responses": Protocol("OpenAI Responses", OpenAIResponses),
    "anthropic": Protocol("Anthropic Messages", Anthropic),
}
