"""A model that is on offer, with all that the settings and an admin say about it."""

from dataclasses import dataclass

from django.conf import settings

from chatapp import limits
from chatapp.catalog.models import LOCAL, ModelProfile
from chatapp.spending.ledger import Tariff
from streaming import limits as stream_limits
from streaming.providers.base import Provider


@dataclass(frozen=True)
class Offer:
    source: str
    provider: Provider
    profile: ModelProfile

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def label(self) -> str:
        return self.profile.display_name or self.name

    @property
    def key(self) -> str:
        return f"{self.source}:{self.name}"

    @property
    def takes_images(self) -> bool:
        is_text_only = self.source == LOCAL or self.name in settings.TEXT_ONLY_MODELS
        return self.profile.takes_images and not is_text_only

    @property
    def takes_tools(self) -> bool:
        return self.profile.takes_tools and self.source != LOCAL

    @property
    def parameters(self) -> list[str]:
        return [] if self.source == LOCAL else self.profile.allowed_parameters

    @property
    def is_double_escaped(self) -> bool:
        is_named = self.name in settings.DOUBLE_ESCAPED_MODELS
        return self.profile.is_double_escaped or is_named

    @property
    def context_tokens(self) -> int:
        usual: int = settings.TUNING.context_tokens
        if self.source == LOCAL:
            usual = min(usual, limits.LOCAL_CONTEXT_TOKENS)
        return self.profile.context_tokens or usual

    @property
    def tariff(self) -> Tariff:
        profile = self.profile
        longest = profile.output_tokens or stream_limits.OUTPUT_TOKENS
        return Tariff(profile.input_price, profile.output_price, longest)
