"""A model that is on offer. What an admin has said about it wins over what is known."""

from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from django.conf import settings

from chatapp import limits
from chatapp.catalog.models import LOCAL, ModelProfile, Parameter
from chatapp.spending.ledger import Tariff
from streaming import limits as stream_limits
from streaming.model_facts import ModelFacts, Prices
from streaming.model_names import USUAL_EFFORTS
from streaming.prompt import Prompt
from streaming.providers.base import Provider
from streaming.talk import Turn

T = TypeVar("T")

_FREE = Prices(Decimal(0), Decimal(0))


@dataclass(frozen=True)
class Offer:
    source: str
    provider: Provider
    profile: ModelProfile
    facts: ModelFacts
    search_price: Decimal | None = None  # of its provider's own search, if that is used

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def label(self) -> str:
        return self.profile.display_name or self.facts.label or self.name

    @property
    def key(self) -> str:
        return f"{self.source}:{self.name}"

    @property
    def sees_images(self) -> bool | None:
        """None if nobody has said. It is then sent them, and may refuse."""
        if self.source == LOCAL or self.name in settings.TEXT_ONLY_MODELS:
            return False
        return _first(self.profile.takes_images, self.facts.takes_images)

    @property
    def takes_images(self) -> bool:
        return self.sees_images is not False

    @property
    def takes_tools(self) -> bool:
        said = _first(self.profile.takes_tools, self.facts.takes_tools)
        return said is not False and self.source != LOCAL

    @property
    def has_own_search(self) -> bool:
        return self.search_price is not None and self.takes_tools

    @property
    def takes_schemas(self) -> bool:
        return _first(self.profile.takes_schemas, self.facts.takes_schemas) is not False

    @property
    def parameters(self) -> list[str]:
        return [] if self.source == LOCAL else self.profile.allowed_parameters

    @property
    def efforts(self) -> tuple[str, ...]:
        """The reasoning efforts that it takes, least first."""
        is_allowed = Parameter.REASONING_EFFORT in self.parameters
        return self.facts.efforts or (USUAL_EFFORTS if is_allowed else ())

    @property
    def is_double_escaped(self) -> bool:
        is_named = self.name in settings.DOUBLE_ESCAPED_MODELS
        return self.profile.is_double_escaped or is_named

    @property
    def context_tokens(self) -> int:
        usual: int = settings.TUNING.context_tokens
        if self.source == LOCAL:
            usual = min(usual, limits.LOCAL_CONTEXT_TOKENS)
        known = self.facts.context_tokens or usual
        if settings.CONTEXT_TOKENS_IS_SET:
            known = min(known, usual)
        return self.profile.context_tokens or known

    @property
    def prices(self) -> Prices | None:
        own, known = self.profile, self.facts.prices
        if known is None and None in (own.input_price, own.output_price):
            return None
        known = known or _FREE
        read = known.input if own.input_price is None else own.input_price
        written = known.output if own.output_price is None else own.output_price

        def in_proportion(price: Decimal | None) -> Decimal | None:
            """An admin's price may be a discount, or in another currency."""
            return price * read / known.input if price and known.input else price

        return Prices(
            read,
            written,
            _first(own.cached_price, in_proportion(known.cached)),
            _first(own.cache_write_price, in_proportion(known.cache_write)),
        )

    @property
    def tariff(self) -> Tariff:
        longest = self.profile.output_tokens or stream_limits.OUTPUT_TOKENS
        return Tariff(self.prices, longest, self.search_price or Decimal(0))

    def tariff_for(self, prompt: Prompt) -> Tariff:
        usual = self.tariff
        return usual._replace(
            longest_answer=prompt.output_tokens or usual.longest_answer
        )

    def prompt(self, question: str) -> Prompt:
        """For a question of our own, outside any chat."""
        return Prompt(
            self.name,
            [Turn("user", question)],
            output_tokens=self.profile.output_tokens,
            output_parameter=self.profile.output_parameter,
            facts=self.facts,
        )


def _first(own: T | None, known: T | None) -> T | None:
    return known if own is None else own
