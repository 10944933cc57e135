"""A provider, and its list of models."""

from django.utils.translation import gettext

from chatapp.catalog.listing import Listing
from streaming import limits
from streaming.providers.base import Provider
from streaming.reasons import Reason, StreamError
from streaming.text import storable


class Source:
    """With no models named, it asks the provider."""

    def __init__(self, name: str, provider: Provider, models: list[str]) -> None:
        self.name = name
        self.provider = provider
        self._named = models
        self._listing = Listing(name, self._list, limits.MODEL_LIST_SECONDS)

    def models(self) -> list[str]:
        return self._named or self._listing.items()

    def problem(self) -> str | None:
        if self._named or self._listing.last_good:
            return None
        prefix = f"CHAT_{self.name.upper()}"
        if self._listing.failure is Reason.KEY_REFUSED:
            return gettext("A provider refused its key. Check %s_API_KEY.") % prefix
        return gettext(
            "A provider's models could not be listed. Check that it is running and "
            "that %(prefix)s_BASE_URL is right, or name them in %(prefix)s_MODELS."
        ) % {"prefix": prefix}

    async def _list(self) -> list[str]:
        names = await self.provider.models()
        usable = [storable(n) for n in names if 0 < len(n) <= limits.MODEL_NAME_CHARS]
        if not usable:
            raise StreamError(Reason.MODEL_UNAVAILABLE)
        return usable
