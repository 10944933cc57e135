"""What comes of reading a file. It is plain data, since a child process makes it."""

from enum import Enum, auto
from typing import NamedTuple


class Refusal(Enum):
    """Why a file cannot be attached."""

    EMPTY = auto()
    TOO_MANY_CHARACTERS = auto()
    TOO_MANY_PIXELS = auto()
    UNKNOWN_FORMAT = auto()
    HEIC = auto()
    OFFICE = auto()
    DAMAGED_IMAGE = auto()
    DAMAGED_PDF = auto()
    LOCKED_PDF = auto()
    SCANNED_PDF = auto()
    SLOW_PDF = auto()
    SLOW = auto()
    TOO_MUCH_MEMORY = auto()
    CRASHED = auto()
    TOO_MANY_AT_ONCE = auto()


class GuessedEncoding(NamedTuple):
    encoding: str
    sample: str


class MostlyPictures:
    """A document has little text for its size."""


# Why a text may not be what the user meant to give.
TextWarning = GuessedEncoding | MostlyPictures


class ExtractedText(NamedTuple):
    text: str
    warning: TextWarning | None = None


class CleanImage(NamedTuple):
    jpeg: bytes
