"""Trying a provider or a model for an admin. Each failure is a StreamError."""

import asyncio
from dataclasses import replace

from django.conf import settings
from django.utils.translation import gettext

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog import lessons, source
from chatapp.catalog.models import ModelProfile, Provider
from chatapp.catalog.offers import Offer
from chatapp.connections import release_connection
from chatapp.spending import ledger
from chatapp.spending.models import UsageRecord
from streaming.generation import Generation
from streaming.model_facts import ModelFacts
from streaming.reasons import Reason, StreamError


def list_models(provider: Provider, *, prefer_named: bool = False) -> list[str]:
    its = _source_of(provider)
    if prefer_named and its.named:
        return its.named
    return [facts.name for facts in usable_models(provider)]


def usable_models(provider: Provider) -> list[ModelFacts]:
    fetch = _source_of(provider).fetch()
    release_connection()
    try:
        listed = asyncio.run(asyncio.wait_for(fetch, limits.CONNECTION_TEST_SECONDS))
    except TimeoutError:
        raise StreamError(Reason.DEADLINE) from None
    usable = set(source.usable_names(listed))
    return [facts for facts in listed if facts.name in usable]


def offer_of(profile: ModelProfile) -> Offer:
    """Whether or not anyone may use it."""
    its = _source_of(profile.provider)
    facts = its.facts([profile.name])[profile.name]
    return Offer(profile.provider.name, its.provider, profile, facts)


def ask(profile: ModelProfile, admin: User) -> int:
    """Gives the wait for the first token, in ms. The call counts as the admin's."""
    offer = offer_of(profile)
    lessons.forget(offer.key)
    prompt = offer.prompt("Reply with the one word OK.")
    tuning = replace(settings.TUNING, total_seconds=limits.CONNECTION_TEST_SECONDS)
    record = UsageRecord(user=admin, model=offer.key)
    generation = Generation(offer.provider, prompt, tuning, emit=lambda _: None)
    release_connection()
    outcome = asyncio.run(generation.run())
    ledger.add(record, offer.tariff, outcome)
    if outcome.reason not in (None, Reason.LENGTH):
        raise StreamError(outcome.reason, outcome.detail)
    return record.first_token_ms or 0


def _source_of(provider: Provider) -> source.Source:
    if not (provider.base_url or provider.is_from_environment):
        detail = gettext("No longer set in the environment")
        raise StreamError(Reason.UPSTREAM_UNREACHABLE, detail)
    if its := source.of(provider):
        return its
    detail = gettext("Unreadable, since SECRET_KEY has changed. Enter it again.")
    raise StreamError(Reason.KEY_REFUSED, detail)
