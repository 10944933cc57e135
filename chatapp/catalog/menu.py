"""The models that one user may ask. Every request for an answer is checked here."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog import source
from chatapp.catalog.models import LOCAL, ModelProfile, Provider, environment_names
from chatapp.catalog.offers import Offer
from chatapp.catalog.searching import provider_search_price
from chatapp.spending import ledger
from streaming.model_names import everyday_model
from streaming.providers.local import Local

# In place of a provider, in the key of an imported answer's model.
IMPORTED = "imported"


class Menu:
    def __init__(self, user: User, *, of_anyone: bool = False) -> None:
        """`of_anyone` adds the restricted and the disabled, for an admin's purposes."""
        self._of_anyone = of_anyone
        self.user_id = user.id
        self.offers: dict[str, Offer] = {}  # by key
        self.problems: list[str] = []  # why a provider has no models on offer
        self.providers = in_use()
        profiles = list(_profiles_seen_by(user.id))
        for provider in self.providers:
            own = {p.name: p for p in profiles if p.provider_id == provider.id}
            self.offers |= {offer.key: offer for offer in self._offers(provider, own)}

    @cached_property
    def default(self) -> Offer | None:
        """The admin's, or else the first provider's first named or everyday model."""
        offers = [offer for offer in self.offers.values() if offer.profile.is_enabled]
        if not offers:
            return None
        if preselected := [offer for offer in offers if offer.profile.is_default]:
            return preselected[0]
        first = offers[0]
        if (it := settings.PROVIDERS.get(first.source)) and it.models:
            return first
        own = {offer.facts: offer for offer in offers if offer.source == first.source}
        return own[everyday_model(list(own))]

    @cached_property
    def recent(self) -> list[Offer]:
        """The latest first."""
        keys = ledger.recent_models(self.user_id, among=limits.RECENT_ANSWERS)
        return [self.offers[k] for k in keys if k in self.offers][
            : limits.RECENT_MODELS
        ]

    @property
    def usual(self) -> Offer | None:
        """What a new chat starts with."""
        return self.recent[0] if self.recent else self.default

    def key_for(self, stored: str) -> str:
        """An imported chat goes on with the model of that name, or the usual one."""
        source_name, _, name = stored.partition(":")
        if source_name != IMPORTED or stored in self.offers:
            return stored
        return next((o.key for o in self.offers.values() if o.name == name), "")

    def other_than(self, key: str) -> Offer | None:
        if likely := [o for o in (*self.recent, self.default) if o and o.key != key]:
            return likely[0]
        others = {o.facts: o for o in self.offers.values() if o.key != key}
        return others[everyday_model(list(others))] if others else self.default

    @property
    def local(self) -> Local | None:
        return local_among(self.providers)

    @property
    def has_provider(self) -> bool:
        return any(provider.name != LOCAL for provider in self.providers)

    def _offers(
        self, provider: Provider, profiles: dict[str, ModelProfile]
    ) -> Iterator[Offer]:
        its = source.of(provider)
        if its is None:
            unreadable = gettext("An admin needs to enter the key of %s again.")
            self.problems.append(unreadable % provider.name)
            return
        listed = its.models() if provider.offers_all else []
        if provider.offers_all and not (listed or profiles):
            self.problems.append(its.problem())
        today = timezone.now().date()
        search_price = provider_search_price(provider)
        for name, facts in its.facts(dict.fromkeys([*listed, *profiles])).items():
            profile = profiles.get(name) or ModelProfile(name=name)
            is_allowed = getattr(profile, "is_allowed", True)
            is_dropped = profile.was_listed and its.lists(name) is False
            is_gone = (
                is_dropped or facts.is_shut_down(today)
            ) and name not in its.named
            if (is_allowed or self._of_anyone) and not is_gone:
                yield Offer(provider.name, its.provider, profile, facts, search_price)


def in_use() -> list[Provider]:
    """The environment's, then the admin's, and the local model last."""
    rows = {row.name: row for row in Provider.objects.all()}
    named = [rows.get(name) or Provider(name=name) for name in settings.PROVIDERS]
    added = [p for p in rows.values() if p.base_url and not p.is_from_environment]
    providers = [provider for provider in named + added if provider.is_enabled]
    local = rows.get(LOCAL) or Provider(name=LOCAL)
    is_needed = not (providers and settings.LOCAL_MODEL_IS_FALLBACK)
    if settings.LOCAL_MODEL and local.is_enabled and is_needed:
        providers.append(local)
    return providers


def local_among(providers: list[Provider]) -> Local | None:
    return source.local() if any(p.name == LOCAL for p in providers) else None


def is_withdrawn(offer: Offer, user_id: int) -> bool:
    """By an admin, since it was chosen. This asks no provider for its list."""
    provider = next((p for p in in_use() if p.name == offer.source), None)
    if provider is None:
        return True
    rows = _profiles_seen_by(user_id).filter(provider=provider.id, name=offer.name)
    is_allowed = rows.values_list("is_allowed", flat=True).first()
    return not (provider.offers_all if is_allowed is None else is_allowed)


@transaction.atomic
def set_default(offer: Offer | None) -> None:
    ModelProfile.objects.update(is_default=False)
    if offer:
        provider, _ = Provider.objects.get_or_create(name=offer.source)
        its = source.of(provider)
        values = {"is_default": True, "was_listed": bool(its and its.lists(offer.name))}
        ModelProfile.objects.update_or_create(
            provider=provider, name=offer.name, defaults=values
        )


def list_environment() -> None:
    """Give the environment's providers rows, so that an admin can set them up."""
    rows = (Provider(name=name) for name in environment_names())
    Provider.objects.bulk_create(rows, ignore_conflicts=True)


def _profiles_seen_by(user_id: int) -> QuerySet[Any]:
    groups = Group.objects.filter(modelprofile=OuterRef("id"))
    is_open = Q(is_restricted=False) & ~Exists(groups)
    admits = is_open | Exists(groups.filter(user=user_id))
    return ModelProfile.objects.annotate(is_allowed=Q(is_enabled=True) & admits)
