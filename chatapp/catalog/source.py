"""A provider, and what is known of its models."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext

from chatapp import limits
from chatapp.catalog import keys, models, published
from chatapp.catalog.listing import Listing
from streaming.model_facts import ModelFacts
from streaming.model_names import guessed_facts
from streaming.providers.base import Provider
from streaming.providers.local import Local
from streaming.providers.protocols import PROTOCOLS
from streaming.reasons import Reason, StreamError
from streaming.text import storable

_UNKNOWN = ModelFacts()


class Source:
    """With no models named, those that the provider lists are on offer."""

    def __init__(
        self, name: str, provider: Provider, named: list[str], base_url: str = ""
    ) -> None:
        self.name = name
        self.provider = provider
        self.named = named
        self._base_url = base_url
        # A server whose models are named may well have no list, and can do without.
        pauses = limits.LIST_CACHE_SECONDS if named else 0, math.inf
        self.listing = Listing(name, self.fetch, limits.MODEL_LIST_SECONDS, pauses)

    def models(self) -> list[str]:
        if self.named:
            return self.named
        # Every page and Send comes here, so a silent provider is waited for only once.
        if self.listing.failure is Reason.DEADLINE:
            self.listing.refresh()
        else:
            self.listing.wait()
        return usable_names(self.listing.last_good)

    def facts(self, names: Iterable[str]) -> dict[str, ModelFacts]:
        """The listing's word comes first, then what is published, then the name's."""
        if self.name == models.LOCAL:
            return {name: ModelFacts(name, is_self_hosted=True) for name in names}
        self.listing.wait_for_first(limits.MODEL_FACTS_SECONDS)
        listed = {facts.name: facts for facts in self.listing.last_good}
        known = [listed.get(name) or _with_guesses(ModelFacts(name)) for name in names]
        lacking = [
            facts.name
            for facts in known
            if not (facts.is_self_hosted or (facts.prices and facts.context_tokens))
        ]
        found = published.facts_of(self._base_url, lacking)
        return {f.name: f.filled_from(found.get(f.name, _UNKNOWN)) for f in known}

    def lists(self, name: str) -> bool | None:
        """None while there is no list."""
        listed = self.listing.last_good
        return any(facts.name == name for facts in listed) if listed else None

    def problem(self) -> str:
        """Why it has no models."""
        if self.name not in settings.PROVIDERS:
            unlisted = gettext("%s did not list its models. An admin can test it.")
            return unlisted % self.name
        prefix = f"CHAT_{self.name.upper()}"
        if self.listing.failure is Reason.KEY_REFUSED:
            return gettext("A provider refused its key. Check %s_API_KEY.") % prefix
        return gettext(
            "A provider's models could not be listed. Check that it is running and "
            "that %(prefix)s_BASE_URL is right, or name them in %(prefix)s_MODELS."
        ) % {"prefix": prefix}

    async def fetch(self) -> list[ModelFacts]:
        listed = [
            _with_guesses(_storable(facts))
            for facts in await self.provider.models()
            if 0 < len(facts.name) <= limits.MODEL_NAME_CHARS
        ]
        if not usable_names(listed):
            raise StreamError(Reason.MODEL_UNAVAILABLE)
        return listed


def usable_names(listed: Iterable[ModelFacts]) -> list[str]:
    today = timezone.now().date()
    return [facts.name for facts in listed if facts.is_usable(today)]


def of(row: models.Provider) -> Source | None:
    """None if its key can no longer be decrypted. The environment wins over a row."""
    if row.name == models.LOCAL:
        return Source(row.name, local(), [local().name])
    if it := settings.PROVIDERS.get(row.name):
        return _source(row.name, it.protocol, it.base_url, it.api_key, *it.models)
    key = keys.unseal(row.sealed_key)
    return None if key is None else _source(row.name, row.protocol, row.base_url, key)


@cache
def local() -> Local:
    return Local(settings.LOCAL_MODEL or "")


@lru_cache  # a source remembers its list, until something about it is changed
def _source(name: str, protocol: str, base_url: str, key: str, *named: str) -> Source:
    wait = settings.TUNING.connect_seconds
    client = PROTOCOLS[protocol].client(base_url, key, connect_seconds=wait)
    return Source(name, client, list(named), base_url)


def _with_guesses(facts: ModelFacts) -> ModelFacts:
    return facts.filled_from(guessed_facts(facts.name))


def _storable(facts: ModelFacts) -> ModelFacts:
    label = facts.label and storable(facts.label[: limits.MODEL_NAME_CHARS])
    return replace(facts, name=storable(facts.name), label=label)
