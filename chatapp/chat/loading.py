"""Reading any number of messages, of any size, in bounded memory."""

from collections.abc import Iterator, Sequence

from django.db.models import Prefetch

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.chat.models import Message


def messages_by_id(ids: Sequence[int]) -> Iterator[Message | None]:
    """In that order, with None for any that was deleted meanwhile.

    Each comes with its calls and its files, but not their text: see `read_text`.
    """
    names_only = Prefetch("attachments", Attachment.objects.defer("text"))
    for start in range(0, len(ids), limits.MESSAGES_PER_QUERY):
        some = ids[start : start + limits.MESSAGES_PER_QUERY]
        by_id = Message.objects.prefetch_related(names_only, "calls").in_bulk(some)
        yield from map(by_id.get, some)
        # Prefetching makes cycles, which wait for the garbage collector. Their bulk
        # need not, and Django reads a deleted field again if it is asked for.
        for message in by_id.values():
            del message.parts
