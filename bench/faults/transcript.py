"""What a call to the model said, read back from the bytes that it wrote."""

import json
import re
from contextlib import suppress
from typing import Any, NamedTuple

from bench.faults.evidence import Call

_RECORD = re.compile(rb"data: (\{.*)(\n\n)?")
_WORD = re.compile(r"[^\W\d]\w*")  # and so no markup, and no source's number


class Said(NamedTuple):
    call: Call
    text: str  # of each record whose JSON went out whole
    delivered: str  # of those that the server cannot have taken for half a record
    sources: tuple[str, ...]
    has_finish: bool
    delivered_finish: bool


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def said_by(call: Call) -> Said:
    whole: list[dict[str, Any]] = []
    ended: list[dict[str, Any]] = []
    for data, blank_line in _RECORD.findall(bytes(call.wire)):
        with suppress(ValueError):
            whole += json.loads(data)["choices"]
            ended += whole[-1:] if blank_line else []
    cited = (note for it in whole for note in it["delta"].get("annotations", ()))
    sources = tuple(note["url_citation"]["url"] for note in cited)
    finishes = (any("finish_reason" in it for it in some) for some in (whole, ended))
    return Said(call, _text(whole), _text(ended), sources, *finishes)


def _text(choices: list[dict[str, Any]]) -> str:
    return "".join(choice["delta"].get("content", "") for choice in choices)
