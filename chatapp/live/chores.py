"""Work that nobody is waiting for. Every process does it."""

import asyncio
import logging
from datetime import timedelta

from django.utils import timezone

from chatapp import limits
from chatapp.catalog import menu, source
from chatapp.chat import deletion, index
from chatapp.importing import uploads
from chatapp.live.database import Database
from streaming import limits as stream_limits

logger = logging.getLogger(__name__)


async def delete_old_chats(database: Database, days: int) -> None:
    while True:
        cutoff, deleted = timezone.now() - timedelta(days=days), 0
        while await database.run_with_retry(deletion.expire_one, cutoff):
            deleted += 1
            await asyncio.sleep(stream_limits.TICK_SECONDS)  # the writer needs its turn
        if deleted:
            logger.info("old chats were deleted", extra={"chats": deleted})
        await asyncio.sleep(limits.RETENTION_SWEEP_SECONDS)


async def drop_abandoned_uploads(database: Database) -> None:
    while True:
        await asyncio.sleep(limits.IMPORT_ABANDONED_SECONDS)
        await database.run_with_retry(uploads.drop_abandoned)


async def index_long_messages(looking: Database, working: Database) -> None:
    """The thread that waits for a child opens a connection only if there is work."""
    while True:
        if await looking.run_with_retry(index.waiting().exists):
            await working.run_with_retry(index.catch_up)
        await asyncio.sleep(limits.INDEXING_SECONDS)


async def release_unused_local_model(database: Database) -> None:
    """Connecting a provider takes it off the menu, perhaps through another process."""
    local = source.local()
    while True:
        await asyncio.sleep(limits.LOCAL_MODEL_CHECK_SECONDS)
        if local.is_started:
            providers = await database.run_with_retry(menu.in_use)
            if not menu.local_among(providers):
                local.release()
