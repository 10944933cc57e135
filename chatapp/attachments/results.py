"""What comes of reading a file. It is plain data, since a child process makes it."""

from collections.abc import Sequence
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from streaming.documents import Unit


class Refusal(Enum):
    """Why a file cannot be attached."""

    EMPTY = auto()
    ONLY_PICTURES = auto()
    TOO_MANY_CHARACTERS = auto()
    TOO_MANY_PAGES = auto()
    TOO_MANY_PIXELS = auto()
    TOO_MANY_TILES = auto()
    UNPACKS_TOO_FAR = auto()
    UNKNOWN_FORMAT = auto()
    ARCHIVE = auto()
    HEIC = auto()
    IWORK = auto()
    OUTLOOK = auto()
    DAMAGED_IMAGE = auto()
    DAMAGED_PDF = auto()
    DAMAGED_DOCUMENT = auto()
    LOCKED = auto()
    SLOW = auto()
    TOO_MUCH_MEMORY = auto()
    CRASHED = auto()
    TOO_MANY_AT_ONCE = auto()


class UnreadableError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal


class Gap(StrEnum):
    """How the model's copy falls short of a file. The values are stored."""

    GUESSED_ENCODING = "encoding"
    PICTURES = "pictures"
    PICTURES_ON_PAGES = "pictures-on-pages"
    SCANS = "scans"
    UNREAD_SCANS = "unread-scans"
    JUMBLED = "jumbled"
    DYNAMIC_FORM = "dynamic-form"
    HIDDEN_SHEETS = "hidden-sheets"
    HIDDEN_CELLS = "hidden-cells"
    UNCALCULATED = "uncalculated"
    UNREAD_COMMENTS = "unread-comments"
    SYMBOLS = "symbols"
    ENCLOSURES = "enclosures"
    ENCLOSURES_IN_PART = "enclosures-in-part"
    MARKUP = "markup"
    ANIMATION = "animation"


LOSSLESS = {Gap.GUESSED_ENCODING, Gap.SCANS, Gap.JUMBLED}  # these leave nothing out


class Caveat(NamedTuple):
    gap: Gap
    detail: str = ""  # names, page numbers or a count, for its sentence


class Page(NamedTuple):
    text: str = ""
    jpeg: bytes = b""
    is_scan: bool = False  # what it says is in its picture, and not in its text


class Reading(NamedTuple):
    """A document. One that has no pages of its own is a single page, of parts."""

    pages: Sequence[Page]
    caveats: Sequence[Caveat] = ()
    unit: Unit = Unit.PART

    @classmethod
    def of_text(cls, text: str, caveats: Sequence[Caveat] = ()) -> "Reading":
        return cls([Page(text)], caveats)


class CleanImage(NamedTuple):
    jpeg: bytes
    tiles: Sequence[bytes] = ()  # what the model gets in its place, if it is long
    caveats: Sequence[Caveat] = ()


class Piece(NamedTuple):
    """A passage, ready to be stored."""

    page: int
    per_page: int  # how many passages its page has
    text: str
    terms: str
    jpeg: bytes = b""
    is_scan: bool = False


class CutDocument(NamedTuple):
    pieces: Sequence[Piece]
    caveats: Sequence[Caveat]
    unit: Unit
