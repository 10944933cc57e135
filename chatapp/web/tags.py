"""Tags and filters that every template has."""

from django import template
from django.templatetags.static import static
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    """Draws one symbol of static/icons.svg."""
    symbol = f"{static('icons.svg')}#{name}"
    return format_html('<svg aria-hidden="true"><use href="{}"/></svg>', symbol)


@register.filter(is_safe=True)
def trim(html: str) -> str:
    """So that a part on a loaded page is, node for node, one that the script adds."""
    return html.strip()
