"""A provider, and its list of models."""

import asyncio
import logging
import math
import threading
import time

from django.utils.translation import gettext

from streaming import limits
from streaming.providers.base import Provider
from streaming.reasons import Reason, StreamError
from streaming.text import storable

logger = logging.getLogger(__name__)


class Source:
    """With no models named, it asks the provider, and keeps the last good list."""

    def __init__(self, name: str, provider: Provider, models: list[str]) -> None:
        self.name = name
        self.provider = provider
        self._models = models
        self._fresh_until = math.inf if models else 0
        self._failure = Reason.MODEL_UNAVAILABLE
        self._lock = threading.Lock()

    def models(self) -> list[str]:
        if time.monotonic() >= self._fresh_until:
            refresh = threading.Thread(target=self._refresh, daemon=True)
            refresh.start()
            if not self._models:  # with a list in hand, no page waits for a newer one
                refresh.join()
        return self._models

    def problem(self) -> str | None:
        if self._models:
            return None
        prefix = f"CHAT_{self.name.upper()}"
        if self._failure is Reason.KEY_REFUSED:
            return gettext("A provider refused its key. Check %s_API_KEY.") % prefix
        return gettext(
            "A provider's models could not be listed. Check that it is running and "
            "that %(prefix)s_BASE_URL is right, or name them in %(prefix)s_MODELS."
        ) % {"prefix": prefix}

    def _refresh(self) -> None:
        with self._lock:
            started = time.monotonic()
            if started < self._fresh_until:
                return
            try:
                self._models = asyncio.run(self._list())
                pause: float = limits.MODEL_LIST_CACHE_SECONDS
            except StreamError as error:
                self._failure = error.reason
                details = {"provider": self.name, "reason": error.reason}
                logger.warning("models could not be listed", extra=details)
                # The slower it fails, the more rarely a page is made to wait for it.
                pause = (time.monotonic() - started) * limits.MODEL_LIST_PATIENCE
            self._fresh_until = time.monotonic() + pause

    async def _list(self) -> list[str]:
        try:
            async with asyncio.timeout(limits.MODEL_LIST_SECONDS):
                names = await self.provider.models()
        except TimeoutError:
            raise StreamError(Reason.DEADLINE) from None
        if names := [
            storable(n) for n in names if 0 < len(n) <= limits.MODEL_NAME_CHARS
        ]:
            return names
        raise StreamError(Reason.MODEL_UNAVAILABLE)
