"""Filters for the admin's and the reviewers' pages."""

from typing import Any

from django import template

from chatapp.review.wording import describe_part, describe_reason

register = template.Library()
register.filter(describe_part)
register.filter(describe_reason)


@register.filter
def chosen_filters(changelist: Any) -> list[tuple[str, str]]:
    """What narrows one of Django's lists. Each filter's first choice is "All"."""
    if not changelist.has_active_filters:
        return []
    return [
        (spec.title, choice["display"])
        for spec in changelist.filter_specs
        for choice in list(spec.choices(changelist))[1:]
        if choice["selected"]
    ]
