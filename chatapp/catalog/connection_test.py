"""Trying a provider or a model for an admin. Each failure is a StreamError."""

import asyncio
from dataclasses import replace

from django.conf import settings
from django.utils.translation import gettext

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog import source
from chatapp.catalog.models import ModelProfile, Provider
from chatapp.catalog.offers import Offer
from chatapp.spending import ledger
from chatapp.spending.models import UsageRecord
from streaming.generation import Generation
from streaming.meter import UsageReport
from streaming.prompt import Prompt, Turn
from streaming.reasons import Reason, StreamError


def list_models(provider: Provider, *, prefer_named: bool = False) -> list[str]:
    its = _source_of(provider)
    if prefer_named and its.named:
        return its.named
    try:
        return asyncio.run(
            asyncio.wait_for(its.fetch(), limits.CONNECTION_TEST_SECONDS)
        )
    except TimeoutError:
        raise StreamError(Reason.DEADLINE) from None


def ask(profile: ModelProfile, admin: User) -> int:
    """Gives the wait for the first token, in ms. The call counts as the admin's."""
    offer = Offer(profile.provider.name, _source_of(profile.provider).provider, profile)
    prompt = Prompt(
        offer.name,
        [Turn("user", "Reply with the one word OK.")],
        output_tokens=profile.output_tokens,
        output_parameter=profile.output_parameter,
    )
    tuning = replace(settings.TUNING, total_seconds=limits.CONNECTION_TEST_SECONDS)
    record = UsageRecord(user=admin, model=offer.key, status="complete")
    generation = Generation(offer.provider, prompt, tuning, emit=lambda _: None)
    outcome = asyncio.run(generation.run())
    if outcome.reason:
        record.status, record.reason = "interrupted", outcome.reason
    usage = outcome.usage or UsageReport()
    ledger.add(record, offer.tariff, usage)
    if outcome.reason not in (None, Reason.LENGTH):
        raise StreamError(outcome.reason, outcome.detail)
    return usage.first_token_ms or 0


def _source_of(provider: Provider) -> source.Source:
    if not (provider.base_url or provider.is_from_environment):
        detail = gettext("No longer set in the environment")
        raise StreamError(Reason.UPSTREAM_UNREACHABLE, detail)
    if its := source.of(provider):
        return its
    detail = gettext("Unreadable, since SECRET_KEY has changed. Enter it again.")
    raise StreamError(Reason.KEY_REFUSED, detail)
