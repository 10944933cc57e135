"""A log tail as a program reads it: committed chunks from the first, unrendered."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from chatapp import limits
from chatapp.chat.log import UnreadableError
from chatapp.live.database import DatabaseAwayError
from chatapp.live.reader import Inspection, Readers, Ticket
from streaming.stretch import Stretch


async def stretches(
    readers: Readers, answer_id: int, ticket: Ticket
) -> AsyncGenerator[Stretch, None]:
    """Up to the ending. In a silence, an empty one comes with each look at the ticket.

    An UnreadableError has a cause of the log's, or `crowded`, `ticket` or `shutdown`.
    """
    cursor, inspection = 0, Inspection(ticket, readers.database)
    with readers.open(answer_id, ticket, limits.API_STREAMS) as (tail, has_place):
        if not has_place:
            raise UnreadableError("crowded")
        while await inspection.passes():
            changed, is_last_look = tail.changed, readers.are_leaving
            stretch = Stretch(answer_id, cursor, [])
            with suppress(DatabaseAwayError):
                stretch = await tail.read(cursor)
            while len(stretch.chunks) > limits.API_CHUNKS_AT_ONCE:
                cursor += limits.API_CHUNKS_AT_ONCE
                yield stretch.until(cursor)
                stretch = stretch.since(cursor)
                await asyncio.sleep(0)  # a long replay must hold up no other answer
            yield stretch
            if stretch.ending:
                return
            if is_last_look:
                raise UnreadableError("shutdown")
            cursor = stretch.cursor
            with suppress(TimeoutError):
                async with asyncio.timeout(ticket.check_seconds):
                    await changed.wait()
        raise UnreadableError("ticket")
