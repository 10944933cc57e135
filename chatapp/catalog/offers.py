"""The models that the settings put on offer."""

from dataclasses import dataclass
from functools import cache

from django.conf import settings
from django.utils.translation import gettext_lazy

from chatapp.catalog.source import Source
from streaming import limits
from streaming.providers.anthropic import Anthropic
from streaming.providers.base import Provider
from streaming.providers.local import Local
from streaming.providers.openai import OpenAI

HOW_TO_CONNECT = gettext_lazy(
    "To connect a provider, set CHAT_OPENAI_BASE_URL (any OpenAI-compatible server), "
    "CHAT_OPENAI_API_KEY or CHAT_ANTHROPIC_API_KEY in .env, and restart Holdfast."
)


@dataclass(frozen=True)
class Offer:
    source: str
    name: str
    provider: Provider

    @property
    def key(self) -> str:
        return f"{self.source}:{self.name}"

    @property
    def takes_images(self) -> bool:
        return self.source != "local" and self.name not in settings.TEXT_ONLY_MODELS

    @property
    def takes_tools(self) -> bool:
        return self.source != "local"

    @property
    def is_double_escaped(self) -> bool:
        return self.name in settings.DOUBLE_ESCAPED_MODELS

    @property
    def context_tokens(self) -> int:
        tokens: int = settings.TUNING.context_tokens
        is_local = self.source == "local"
        return min(tokens, limits.LOCAL_CONTEXT_TOKENS) if is_local else tokens


def current() -> dict[str, Offer]:
    """Every model by its key. The first is the default."""
    offers = (
        Offer(source.name, name, source.provider)
        for source in _sources()
        for name in source.models()
    )
    return {offer.key: offer for offer in offers}


def problems() -> list[str]:
    """Why a provider that is set up has no models on offer."""
    return [problem for source in _sources() if (problem := source.problem())]


@cache
def local_model() -> Local | None:
    return Local(settings.LOCAL_MODEL) if settings.LOCAL_MODEL else None


@cache
def _sources() -> list[Source]:
    wait = settings.TUNING.connect_seconds
    sources = [
        Source(name, kind(it.base_url, it.api_key, connect_seconds=wait), it.models)
        for name, kind, it in [
            ("openai", OpenAI, settings.OPENAI),
            ("anthropic", Anthropic, settings.ANTHROPIC),
        ]
        if it
    ]
    if local := local_model():
        sources.append(Source("local", local, [local.name]))
    return sources
