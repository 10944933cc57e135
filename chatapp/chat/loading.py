"""Reading any number of messages, of any size, in bounded memory."""

from collections.abc import Iterator, Sequence

from chatapp import limits
from chatapp.chat.models import Message


def messages_by_id(ids: Sequence[int]) -> Iterator[Message | None]:
    """In that order, with their calls and files, and None for any that has gone."""
    for start in range(0, len(ids), limits.MESSAGES_PER_QUERY):
        some = ids[start : start + limits.MESSAGES_PER_QUERY]
        by_id = Message.objects.prefetch_related("attachments", "calls").in_bulk(some)
        yield from map(by_id.get, some)
        # Prefetching makes cycles, which wait for the garbage collector. Their bulk
        # need not, and Django reads a deleted field again if it is asked for.
        for message in by_id.values():
            del message.parts
