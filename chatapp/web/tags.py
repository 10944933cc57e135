"""Tags and filters that every template has."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from django import template
from django.conf import settings
from django.forms.utils import flatatt
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.translation import gettext

from chatapp.attachments.wording import describe_caveats, describe_size
from chatapp.catalog.offers import Offer
from chatapp.spending.models import UsageRecord
from chatapp.web import stored_wording, wording
from streaming.markdown import text_direction
from streaming.model_facts import Prices
from streaming.prompt import room_in

register = template.Library()
register.filter(stored_wording.translate_problem)
register.filter(stored_wording.translate_result)
register.filter(text_direction)
register.filter(describe_caveats)
register.filter(describe_size)


@register.simple_tag
def icon(name: str) -> str:
    """Draws one symbol of static/icons.svg."""
    symbol = f"{static('icons.svg')}#{name}"
    return format_html('<svg aria-hidden="true"><use href="{}"/></svg>', symbol)


@register.filter
def labelled(model: str, labels: Mapping[str, str]) -> str:
    """A model's display name or, if it is no longer on offer, its own."""
    return labels.get(model) or model.partition(":")[2]


@register.filter
def model_marks(offer: Offer, recent: Sequence[str]) -> str:
    """The attributes from which the picker and the menu of efforts are drawn."""
    return flatatt(
        {
            "data-images": bool(offer.sees_images),
            "data-reasons": bool(offer.facts.reasons or offer.efforts),
            "data-efforts": " ".join(offer.efforts) or None,
            "data-room": room_in(offer.context_tokens, offer.profile.output_tokens),
            "data-blind": not offer.takes_images,
            "data-searches": offer.has_own_search,
            "data-toolless": not offer.takes_tools,
            "data-price": price_mark(offer.prices),
            "data-recent": offer.key in recent and recent.index(offer.key) + 1,
        }
    )


def price_mark(prices: Prices | None) -> str:
    if prices is None:
        return str(wording.UNPRICED)
    if not (prices.input or prices.output):
        return gettext("free")
    return " / ".join(f"{float(price):.4g}" for price in (prices.input, prices.output))


@register.filter
def note_in(reason: str, notes: Mapping[str, object]) -> object:
    return notes.get(reason) or wording.note_on(reason)


@register.filter
def omissions(names: str) -> str:
    """A later release may know others."""
    return " ".join(str(wording.OMISSIONS.get(name, name)) for name in names.split())


@register.filter
def cost(record: UsageRecord) -> str:
    return amount(None if record.is_unpriced else record.cost)


@register.filter
def money(value: Decimal | None) -> str:
    """None is a cost of which nothing is known."""
    return amount(None) if value is None else f"{amount(value)} {settings.CURRENCY}"


@register.filter
def amount(value: int | float | Decimal | None) -> str:
    """A count or a cost. One answer's cost is often a fraction of a cent."""
    if value is None:
        return str(wording.UNPRICED)
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.4f}" if 0 < value < 1 else f"{value:,.2f}"


@register.filter(is_safe=True)
def trim(html: str) -> str:
    """So that a part on a loaded page is, node for node, one that the script adds."""
    return html.strip()
