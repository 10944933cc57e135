"""A provider, and its list of models."""

from functools import cache, lru_cache

from django.conf import settings
from django.utils.translation import gettext

from chatapp import limits
from chatapp.catalog import keys, models
from chatapp.catalog.listing import Listing
from streaming.providers.anthropic import Anthropic
from streaming.providers.base import Provider
from streaming.providers.local import Local
from streaming.providers.openai import OpenAI
from streaming.reasons import Reason, StreamError
from streaming.text import storable

_CLIENTS = {"openai": OpenAI, "anthropic": Anthropic}


class Source:
    """With no models named, it asks the provider."""

    def __init__(self, name: str, provider: Provider, named: list[str]) -> None:
        self.name = name
        self.provider = provider
        self.named = named
        self._listing = Listing(name, self.fetch, limits.MODEL_LIST_SECONDS)

    def models(self) -> list[str]:
        if self.named:
            return self.named
        # Every page and Send comes here, so a silent provider is waited for only once.
        if self._listing.failure is Reason.DEADLINE:
            self._listing.refresh()
        else:
            self._listing.wait()
        return self._listing.last_good

    def problem(self) -> str:
        """Why it has no models."""
        if self.name not in settings.PROVIDERS:
            unlisted = gettext("%s did not list its models. An admin can test it.")
            return unlisted % self.name
        prefix = f"CHAT_{self.name.upper()}"
        if self._listing.failure is Reason.KEY_REFUSED:
            return gettext("A provider refused its key. Check %s_API_KEY.") % prefix
        return gettext(
            "A provider's models could not be listed. Check that it is running and "
            "that %(prefix)s_BASE_URL is right, or name them in %(prefix)s_MODELS."
        ) % {"prefix": prefix}

    async def fetch(self) -> list[str]:
        names = await self.provider.models()
        usable = [storable(n) for n in names if 0 < len(n) <= limits.MODEL_NAME_CHARS]
        if not usable:
            raise StreamError(Reason.MODEL_UNAVAILABLE)
        return usable


def of(row: models.Provider) -> Source | None:
    """None if its key can no longer be decrypted. The environment wins over a row."""
    if row.name == models.LOCAL:
        return Source(row.name, local(), [local().name])
    if it := settings.PROVIDERS.get(row.name):
        return _source(row.name, row.name, it.base_url, it.api_key, *it.models)
    key = keys.unseal(row.sealed_key)
    return None if key is None else _source(row.name, row.protocol, row.base_url, key)


@cache
def local() -> Local:
    return Local(settings.LOCAL_MODEL or "")


@lru_cache  # a source remembers its list, until something about it is changed
def _source(name: str, protocol: str, base_url: str, key: str, *named: str) -> Source:
    wait = settings.TUNING.connect_seconds
    client = _CLIENTS[protocol](base_url, key, connect_seconds=wait)
    return Source(name, client, list(named))
