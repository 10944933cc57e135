"""Tags and filters that every template has."""

from collections.abc import Mapping
from decimal import Decimal

from django import template
from django.templatetags.static import static
from django.utils.html import format_html

from chatapp.web import stored_wording
from streaming.markdown import text_direction

register = template.Library()
register.filter(stored_wording.translate_problem)
register.filter(stored_wording.translate_result)
register.filter(text_direction)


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
def amount(value: int | float | Decimal) -> str:
    """A count or a cost. One answer's cost is often a fraction of a cent."""
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.4f}" if 0 < value < 1 else f"{value:,.2f}"


@register.filter(is_safe=True)
def trim(html: str) -> str:
    """So that a part on a loaded page is, node for node, one that the script adds."""
    return html.strip()
