"""The `{% icon %}` tag, which draws one symbol of static/icons.svg."""

from django import template
from django.templatetags.static import static
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    symbol = f"{static('icons.svg')}#{name}"
    return format_html('<svg aria-hidden="true"><use href="{}"/></svg>', symbol)
