"""Published prices and context sizes, from genai-prices.

It takes a second and 100 MB to load, so this runs in a child.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from streaming.model_facts import ModelFacts, Prices

# A published size holds the answer too, and OpenAI keeps this much of it for that.
_KEPT_FOR_OUTPUT, _LARGE_CONTEXT = 128_000, 400_000


def look_up(base_url: str, names: Sequence[str]) -> dict[str, ModelFacts]:
    """By the server if it is a known one, and by the name's maker for a gateway."""
    from genai_prices.data_snapshot import get_snapshot

    snapshot, provider = get_snapshot(), None
    with suppress(LookupError):
        provider = snapshot.find_provider(None, None, base_url)
    found = {}
    for name in names:
        plain = name.removeprefix("models/")
        with suppress(LookupError):
            _, model = snapshot.find_provider_model(plain, provider, None, None)
            found[name] = _facts(
                name, model, is_alias=_letters(model.name or "") != _letters(plain)
            )
    return found


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _facts(name: str, model: Any, *, is_alias: bool) -> ModelFacts:
    context = model.context_window
    if context and context >= _LARGE_CONTEXT and model.id.startswith("gpt-"):
        context -= _KEPT_FOR_OUTPUT
    return ModelFacts(
        name,
        label=None if is_alias else model.name,
        context_tokens=context,
        prices=_prices(vars(model.get_prices(datetime.now(UTC)))),
    )


def _prices(listed: dict[str, Any]) -> Prices | None:
    kinds = ("input", "output", "cache_read", "cache_write")
    read, written, *caching = (_base(listed.get(f"{kind}_mtok")) for kind in kinds)
    return None if read is None or written is None else Prices(read, written, *caching)


def _base(price: Any) -> Decimal | None:
    """Of prices that rise for very long prompts, the first."""
    found: Decimal | None = getattr(price, "base", price)
    return found
