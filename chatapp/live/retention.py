"""Deleting the chats that are older than the site keeps them."""

import asyncio
import logging
from datetime import timedelta

from django.utils import timezone

from chatapp.chat import keeping
from chatapp.live.threads import database
from streaming import limits

logger = logging.getLogger(__name__)


async def enforce(days: int) -> None:
    while True:
        cutoff, deleted = timezone.now() - timedelta(days=days), 0
        while await database.insist(keeping.expire_one, cutoff):
            deleted += 1
            await asyncio.sleep(limits.TICK_SECONDS)  # the writer needs its turn
        if deleted:
            logger.info("old chats were deleted", extra={"chats": deleted})
        await asyncio.sleep(limits.RETENTION_SWEEP_SECONDS)
