"""Giving a model's reply back in its own order, which signed reasoning depends on."""

from collections.abc import Iterable, Iterator

from streaming.providers.fields import Json


def in_their_places(
    calls: Iterable[Json], reply: Iterable[Json], call_type: str
) -> Iterator[Json]:
    """The reply, with a call at each place that is kept for one, and the rest after."""
    rest = iter(calls)
    for item in reply:
        if item.get("type") != call_type:
            yield item
        elif call := next(rest, None):
            yield call
    yield from rest
