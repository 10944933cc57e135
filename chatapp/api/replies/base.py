import json
from collections.abc import Iterable, Iterator
from typing import Protocol

from chatapp.api.asked import Json
from chatapp.api.endings import Standing
from chatapp.api.errors import ApiError
from streaming.deltas import Content, Source

# Some servers send nothing for a call that has none, and clients parse what they get.
NO_ARGUMENTS = "{}"

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Reply(Protocol):
    """For one request, which takes either its records or its whole."""

    def opening(self) -> Iterator[str]: ...

    def add(self, chunk: Content) -> Iterator[str]: ...

    def closing(self, standing: Standing) -> Iterator[str]: ...

    def breaking_off(self, error: ApiError) -> str:
        """For a stream that ends before its answer does."""

    def whole(self, standing: Standing) -> Json: ...


def citations(sources: Iterable[Source]) -> Iterator[Json]:
    """Once for each place in the text, and once for a source that has none."""
    sources = list(sources)
    placed = {source.url for source in sources if source.at is not None}
    for source in sources:
        if source.at is not None or source.url not in placed:
            place = {"start_index": source.at or 0, "end_index": source.at or 0}
            yield {"url": source.url, "title": source.title, **place}
