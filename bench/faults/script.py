"""What the model says: markdown in which no word comes twice, sources and a call."""

import json
import random
from collections.abc import Iterator
from typing import Any

Delta = dict[str, Any]

# Each @ is a word. The markup has no letters, so it cannot be taken for one.
_BLOCKS = [
    "@ @ @ @ @ @ @.\n\n",
    "@ **@ @** @ *@* `@ @` ~~@~~ @.\n\n",
    "## @ @\n\n",
    "- @ @\n- **@**: @\n  - @\n\n",
    "1. @\n2. @ @\n\n",
    "> @ @\n> @\n\n",
    "```\n@ @\n  @(@)\n```\n\n",
    "| @ | @ |\n|---|---|\n| @ | @ |\n| @ | @ |\n\n",
]


def word(serial: int, number: int) -> str:
    """Its accent takes two bytes, so that a cut can fall inside a character."""
    return f"c{serial}é{number}"


def markup(rng: random.Random) -> Iterator[tuple[str, str]]:
    """What stands before and after each word, without end."""
    while True:
        first, *after = rng.choice(_BLOCKS).split("@")
        yield from zip([first, *[""] * len(after)], after, strict=False)


def source(serial: int, number: int, chars: int) -> Delta:
    url = f"https://example.org/{serial}/{number}"
    cited = {"url": url, "title": f"Page {number}", "end_index": chars}
    return {"annotations": [{"type": "url_citation", "url_citation": cited}]}


def tool_call(serial: int) -> Iterator[Delta]:
    arguments = json.dumps({"expression": f"{serial} + 1"})
    start = {"name": "calculator", "arguments": arguments[:9]}
    yield {"tool_calls": [{"index": 0, "id": f"call{serial}", "function": start}]}
    yield {"tool_calls": [{"index": 0, "function": {"arguments": arguments[9:]}}]}
