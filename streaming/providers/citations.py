"""Sources as OpenAI's two protocols give them, with what gateways add."""

from collections.abc import Iterable, Iterator
from typing import Any

from streaming.events import Citation
from streaming.providers.fields import Json, count


def in_annotations(annotations: Iterable[Json], chars_read: int) -> Iterator[Citation]:
    """Their offsets count in a text of which `chars_read` have come. 0 is no place."""
    for annotation in annotations:
        nested = annotation.get("url_citation")
        cited = nested if isinstance(nested, dict) else annotation
        end = count(cited, "end_index")
        if url := _words(cited, "url"):
            place = chars_read - end if end else None
            yield Citation(url, _words(cited, "title"), place)


def numbered(results: Any) -> Iterator[Citation]:
    """Addresses or search results, which the text cites as [1], [2] and so on."""
    for place, result in enumerate(results if isinstance(results, list) else (), 1):
        page = result if isinstance(result, dict) else {"url": result}
        if url := _words(page, "url"):
            number = count(page, "id") or place
            yield Citation(url, _words(page, "title"), number=number)


def _words(parent: Json, name: str) -> str:
    """Other servers use these names for other things, which must not end an answer."""
    value = parent.get(name)
    return value if isinstance(value, str) else ""
