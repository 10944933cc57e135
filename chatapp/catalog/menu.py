"""The models that one user may ask. Every request for an answer is checked here."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext, gettext_lazy

from chatapp.accounts.models import User
from chatapp.catalog import source
from chatapp.catalog.models import LOCAL, ModelProfile, Provider, environment_names
from chatapp.catalog.offers import Offer
from streaming.providers.local import Local

HOW_TO_CONNECT = gettext_lazy(
    "To connect a provider, add it in the admin. Or set CHAT_OPENAI_BASE_URL (any "
    "OpenAI-compatible server), CHAT_OPENAI_API_KEY or CHAT_ANTHROPIC_API_KEY in .env, "
    "and restart Holdfast."
)


class Menu:
    def __init__(self, user: User) -> None:
        self.user_id = user.id
        self.offers: dict[str, Offer] = {}  # by key
        self.problems: list[str] = []  # why a provider has no models on offer
        self.providers = in_use()
        profiles = list(_profiles_seen_by(user.id))
        for provider in self.providers:
            own = {p.name: p for p in profiles if p.provider_id == provider.id}
            self.offers |= {offer.key: offer for offer in self._offers(provider, own)}

    @property
    def default(self) -> Offer | None:
        offers = self.offers.values()
        return max(offers, key=lambda offer: offer.profile.is_default, default=None)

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
        for name in dict.fromkeys([*listed, *profiles]):
            profile = profiles.get(name) or ModelProfile(name=name)
            if getattr(profile, "is_allowed", True):
                yield Offer(provider.name, its.provider, profile)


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


def list_environment() -> None:
    """Give the environment's providers rows, so that an admin can set them up."""
    rows = (Provider(name=name) for name in environment_names())
    Provider.objects.bulk_create(rows, ignore_conflicts=True)


def _profiles_seen_by(user_id: int) -> QuerySet[Any]:
    groups = Group.objects.filter(modelprofile=OuterRef("id"))
    is_open = Q(is_restricted=False) & ~Exists(groups)
    admits = is_open | Exists(groups.filter(user=user_id))
    return ModelProfile.objects.annotate(is_allowed=Q(is_enabled=True) & admits)
