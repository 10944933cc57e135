"""What has been published about hosted models. A process looks each up once a day."""

import logging
import re
import threading
from collections.abc import Collection
from concurrent.futures import Future
from contextlib import suppress
from datetime import date
from functools import lru_cache

from django.utils import timezone

from chatapp.connections import release_connection
from streaming import price_list
from streaming.children.child import Bounds
from streaming.children.pool import Pool
from streaming.children.protocol import ChildError
from streaming.model_facts import ModelFacts
from streaming.providers.http import is_loopback

logger = logging.getLogger(__name__)

_BOUNDS = Bounds(seconds=20, megabytes=1024, idle_seconds=2)
_pool = Pool("price list", _BOUNDS, processes=1)
_lock = threading.Lock()

_Lookup = Future[dict[str, ModelFacts]]


def facts_of(base_url: str, names: Collection[str]) -> dict[str, ModelFacts]:
    """By name, for those that are known. A new name means a wait of about a second."""
    if is_loopback(base_url):  # a gateway's plain alias is not worth that second
        base_url, names = "", [name for name in names if re.search(r"[-\d]", name)]
    with _lock:
        lookups = _lookups(base_url, timezone.now().date())
        if new := [name for name in names if name not in lookups]:
            lookup = _pool.submit(None, price_list.look_up, base_url, new)
            lookup.add_done_callback(_log_failure)
            lookups.update(dict.fromkeys(new, lookup))
    found: dict[str, ModelFacts] = {}
    for lookup in {lookups[name] for name in names}:
        if not lookup.done():
            release_connection()
        with suppress(ChildError):
            found |= lookup.result()
    return found


@lru_cache
def _lookups(base_url: str, today: date) -> dict[str, _Lookup]:
    """By name. Prices have dates from which they hold, hence `today`."""
    return {}


def _log_failure(lookup: _Lookup) -> None:
    if error := lookup.exception():
        logger.warning("prices could not be looked up", extra={"error": str(error)})
