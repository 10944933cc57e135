"""JSON as models write it: often in a fence, and often not yet finished."""

import re
from typing import Any

import jiter

_OPENING_FENCE = re.compile(r"^[ \t]*`{3,}\w*", re.MULTILINE)
# A string holds no raw line break, so this cannot be inside the value.
_CLOSING_FENCE = re.compile(r"\n[ \t]*```|(?<!`)`{3,}+\s*+\Z")


def unfenced(text: str) -> str:
    if opening := _OPENING_FENCE.search(text):
        text = text[opening.end() :]
        if closing := _CLOSING_FENCE.search(text):
            text = text[: closing.start()]
    return text.strip()


def parse(text: str, *, partial: bool = False) -> Any:
    """Raises a ValueError. `str` gives a number as the model wrote it."""
    return jiter.from_json(
        unfenced(text).encode(),
        allow_inf_nan=False,
        partial_mode="trailing-strings" if partial else False,
        float_mode="lossless-float",
    )
