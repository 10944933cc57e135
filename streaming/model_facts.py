"""What is known about a model. None means that nobody has said."""

from dataclasses import dataclass, field, fields, replace
from datetime import date
from decimal import Decimal

from streaming.events import Usage

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True)
class Prices:
    """For a million tokens. With no price of its own, a cache costs as input does."""

    input: Decimal
    output: Decimal
    cached: Decimal | None = None
    cache_write: Decimal | None = None
    search: Decimal = field(default=Decimal(0), kw_only=True)  # for a thousand

    def cost(self, usage: Usage) -> Decimal:
        cost = usage.input_tokens * self.input + usage.output_tokens * self.output
        if self.cached is not None:
            cost += usage.cached_tokens * (self.cached - self.input)
        if self.cache_write is not None:
            cost += usage.cache_write_tokens * (self.cache_write - self.input)
        return cost / 1_000_000 + usage.searches * self.search / 1000


@dataclass(frozen=True)
class ModelFacts:
    name: str = ""
    label: str | None = None
    can_chat: bool | None = None
    created: int | None = None  # in Unix seconds
    shuts_down: date | None = None
    context_tokens: int | None = None
    output_tokens: int | None = None
    takes_images: bool | None = None
    takes_tools: bool | None = None
    takes_schemas: bool | None = None
    reasons: bool | None = None
    thinks_adaptively: bool | None = None  # Anthropic's term
    efforts: tuple[str, ...] | None = None
    prices: Prices | None = None
    is_self_hosted: bool | None = None  # then no published price or size applies

    def filled_from(self, other: "ModelFacts") -> "ModelFacts":
        gaps = (f.name for f in fields(self) if getattr(self, f.name) is None)
        return replace(self, **{name: getattr(other, name) for name in gaps})

    def is_usable(self, today: date) -> bool:
        return self.can_chat is not False and not self.is_shut_down(today)

    def is_shut_down(self, today: date) -> bool:
        return self.shuts_down is not None and self.shuts_down <= today
