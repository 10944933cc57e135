"""The environment, and the .env file that adds to it."""

import math
import os
import re
import sys
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import httpx
from django.core.exceptions import ImproperlyConfigured
from dotenv.parser import parse_stream

from streaming import limits

_known: set[str] = set()  # every setting that has been asked for


def read_env_file(path: Path) -> list[str]:
    """The environment wins over the file. Returns the names in the file."""
    if not os.path.isfile(path):  # noqa: PTH113 - Path's raises in a closed folder
        return []
    values = {}
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in parse_stream(file):
                if line.error or (line.key and line.value is None):
                    source, start = line.original
                    blank = source[: len(source) - len(source.lstrip())].count("\n")
                    raise ImproperlyConfigured(
                        f"On line {start + blank} of {path}, write NAME=value."
                    )
                if line.key:
                    values[line.key] = line.value or ""
        for name, value in values.items():
            os.environ.setdefault(name, value)
    except (OSError, ValueError) as error:
        raise ImproperlyConfigured(
            f"{path} must be a readable UTF-8 file ({type(error).__name__})."
        ) from None
    return list(values)


def check_names(in_file: list[str]) -> None:
    """With its URL's name misspelt, a provider's key would go to the wrong company."""
    for name in sorted({*in_file, *os.environ} - _known):
        like_ours = name.upper().startswith("CHAT_")
        if name in in_file and f"CHAT_{name}" in _known:
            print(f"{name} is not read. Did you mean CHAT_{name}?", file=sys.stderr)
        elif like_ours or (name in in_file and name.upper() in _known):
            nearest = get_close_matches(name.upper(), _known, n=1, cutoff=0)[0]
            advice = f"{name} is not a setting. Did you mean {nearest}?"
            if name in in_file:
                raise ImproperlyConfigured(advice)
            print(advice, file=sys.stderr)  # it may be another program's


def text(name: str) -> str:
    _known.add(name)
    return os.environ.get(name, "").strip()


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def choice(name: str, *options: str) -> str:
    """The first option is the default."""
    value = text(name) or options[0]
    if value not in options:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(options)}.")
    return value


def tuning() -> limits.Tuning:
    values = {}
    for limit in fields(limits.Tuning):
        name = f"CHAT_{limit.name.upper()}"
        if value := text(name):
            values[limit.name] = _positive(name, value, whole=limit.type is int)
    return limits.Tuning(**values)


def whole_number(name: str) -> int | None:
    return _positive(name, value, whole=True) if (value := text(name)) else None


def http_url(name: str, value: str, example: str) -> httpx.URL:
    try:
        url = httpx.URL(value)
        is_plain = not re.search(r"[\s#?]", value) and (url.port or 0) < 2**16
        has_host = url.host and "%" not in url.host  # httpx quotes what no name has
        if is_plain and url.scheme in ("http", "https") and has_host:
            return url
    except httpx.InvalidURL:
        pass
    raise ImproperlyConfigured(f"{name} must be a URL such as {example}.")


def _positive(name: str, value: str, *, whole: bool) -> Any:
    try:
        number = int(value) if whole else float(value)
    except ValueError:
        number = 0
    if not 0 < number < math.inf:
        kind = "a whole number" if whole else "a number of seconds"
        raise ImproperlyConfigured(f"{name} must be {kind} above 0, not {value!r}.")
    return number
