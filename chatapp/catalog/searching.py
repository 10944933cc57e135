"""Who searches the web for a chat: its model's provider, or an engine of the site's."""

from decimal import Decimal

import httpx
from django.conf import settings

from chatapp.catalog.models import LOCAL, Provider, SearchEngine
from streaming.web.engines import SEARXNG, Engine

# Chats store these two, among their tools.
SEARCH = "search"  # the switch: the provider's search if it has one, and else ours
WEB_SEARCH = "web_search"  # ours, and the name of its tool
SWITCHES = (SEARCH, WEB_SEARCH)
READ_PAGE = "read_page"

_USUAL_PRICE = Decimal(10)  # for a thousand
# By host: the protocols in which it searches, and its price.
_KNOWN = {
    "api.openai.com": (("openai", "responses"), _USUAL_PRICE),
    "api.anthropic.com": (("anthropic",), _USUAL_PRICE),
    "openrouter.ai": (("openai", "chat"), Decimal(7)),
}


def known_search(row: Provider) -> tuple[bool, Decimal]:
    """Whether it searches and at what price, unless an admin says otherwise."""
    set_up = settings.PROVIDERS.get(row.name, row)
    protocols, price = _KNOWN.get(httpx.URL(set_up.base_url).host, ((), _USUAL_PRICE))
    return set_up.protocol in protocols, price


def provider_search_price(row: Provider) -> Decimal | None:
    """None if its own search is not to be used."""
    is_known_to, price = known_search(row)
    searches = is_known_to if row.searches is None else row.searches
    if not searches or row.name == LOCAL:
        return None
    return price if row.search_price is None else row.search_price


def engine() -> Engine | None:
    """The environment wins over a row."""
    if settings.SEARCH_URL:
        return Engine(SEARXNG, settings.SEARCH_URL)
    row = SearchEngine.objects.filter(is_enabled=True).first()
    return row.as_engine() if row else None
