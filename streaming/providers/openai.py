"""Asking OpenAI, and the many servers that imitate it, in either of its protocols."""

import re
from collections.abc import Collection

import httpx

from streaming.model_facts import ModelFacts
from streaming.prompt import Prompt
from streaming.providers import chat_request, listings, responses_request
from streaming.providers.chat_stream import ChatCompletions
from streaming.providers.fields import Json, objects
from streaming.providers.http import Dialect, HttpProvider
from streaming.providers.responses_stream import ResponseEvents
from streaming.reasons import StreamError
from streaming.remedies import Remedy

# There, current models take tools only in the Responses protocol.
_OWN_HOSTS = re.compile(
    r"(.+\.)?api\.openai\.com"
    r"|.+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)"
)


class OpenAI(HttpProvider):
    """It chooses the protocol by the host."""

    example_url = "https://api.openai.com/v1"
    own_paths = ("/chat/completions", "/responses", "/v1/messages")

    async def models(self) -> list[ModelFacts]:
        listing = await self._get(f"{self._base_url}/models")
        models = listings.read(listing)
        entries = objects(listing, "data")
        for url, headers in listings.fuller_ones(
            self._base_url, self._api_key, entries
        ):
            try:
                models = listings.merged(models, await self._get(url, headers))
            except StreamError:  # an older server, or a proxy that passes only /v1
                break
        return models

    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._api_key}"} if self._api_key else {}

    def unsupported(self, prompt: Prompt) -> Collection[str]:
        return _only_in_chat(prompt) if self._uses_responses(prompt) else ()

    def _question(self, prompt: Prompt) -> tuple[str, Json, Dialect]:
        if self._uses_responses(prompt):
            return "/responses", responses_request.body(prompt), ResponseEvents()
        return "/chat/completions", chat_request.body(prompt), ChatCompletions()

    def _uses_responses(self, prompt: Prompt) -> bool:
        is_own_host = bool(_OWN_HOSTS.fullmatch(httpx.URL(self._base_url).host))
        is_better = is_own_host or Remedy.RESPONSES_API in prompt.remedies
        return is_better and not _only_in_chat(prompt)


class OpenAIChat(OpenAI):
    def _uses_responses(self, prompt: Prompt) -> bool:
        return Remedy.RESPONSES_API in prompt.remedies and not _only_in_chat(prompt)


class OpenAIResponses(OpenAI):
    def _uses_responses(self, prompt: Prompt) -> bool:
        return True


def _only_in_chat(prompt: Prompt) -> set[str]:
    return prompt.parameters.keys() - responses_request.PARAMETERS
