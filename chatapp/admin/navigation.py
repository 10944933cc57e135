"""The admin's sidebar."""

from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext

# Where a model's page is listed, if that is not under its own app.
_LISTED_UNDER = {"auth": "accounts", "sharing": "accounts"}


class Link(NamedTuple):
    name: str
    url: str
    is_current: bool


def sections(apps: list[Any], path: str) -> list[tuple[str, list[Link]]]:
    """Of Django's list of apps, which holds only what the user may open."""
    names = {app["app_label"]: app["name"] for app in apps}
    pages = {"": [(gettext("Home"), reverse("admin:index"))]}
    for app in apps:
        heading = names.get(_LISTED_UNDER.get(app["app_label"]), app["name"])
        pages.setdefault(str(heading), []).extend(
            (model["name"], model["admin_url"] or model["add_url"])
            for model in app["models"]
            if model["admin_url"] or model["add_url"]
        )
    above = [url for its in pages.values() for _, url in its if path.startswith(url)]
    current = max(above, key=len, default="")
    return [
        (heading, [Link(name, url, url == current) for name, url in its])
        for heading, its in pages.items()
    ]
