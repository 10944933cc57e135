"""What an export holds, in the same words for every product."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from typing import Any

from streaming.deltas import Content


class Cause(StrEnum):
    """Why a file, or something in it, did not come in. The values are stored."""

    NOT_AN_EXPORT = auto()
    MANIFEST = auto()
    NOT_UTF8 = auto()
    LOCKED = auto()
    DAMAGED = auto()
    UNPACKS_TOO_FAR = auto()
    CHAT_TOO_LARGE = auto()
    MISSING_SHARD = auto()
    BAD_CHAT = auto()
    NOT_A_CHAT = auto()
    TOO_MANY_PROJECTS = auto()
    TOO_MANY_PROMPTS = auto()
    HAS_INSTRUCTIONS = auto()
    LATER_RELEASE = auto()
    CRASHED = auto()


class ExportError(Exception):
    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


@dataclass(frozen=True)
class File:
    """An export has a file's bytes in a member or inline, or its text, or neither."""

    key: str
    name: str
    member: str = ""
    base64: str = ""
    text: str = ""


@dataclass
class Entry:
    """A message. A `Picture` or `Given` in its content names files by their keys."""

    key: str
    parent: str | None
    is_answer: bool
    content: list[Content]
    created_at: datetime | None = None
    model: str = ""
    reason: str = ""  # why it is incomplete
    rating: str = ""
    files: list[File] = field(default_factory=list)
    calls: Sequence[dict[str, Any]] = ()  # the fields of each


@dataclass(frozen=True)
class Folder:
    key: str
    name: str = ""  # some exports have only its id
    instructions: str = ""
    files: Sequence[File] = ()
    created_at: datetime | None = None
    model: str = ""
    tools: Sequence[str] = ()
    group: str = ""
    is_optional: bool = False  # if it is not there, it is not made


@dataclass(frozen=True)
class Chat:
    key: str
    title: str
    entries: Sequence[Entry]  # each after its parent
    created_at: datetime | None = None
    active_at: datetime | None = None
    shown: str | None = None  # an entry of the branch that was showing
    is_pinned: bool = False
    folder: Folder | None = None
    setup: dict[str, Any] = field(default_factory=dict)  # such as its instructions
    queued: Sequence[str] = ()


@dataclass(frozen=True)
class Preferences:
    instructions: str
    prompts: Sequence[tuple[str, str]]  # each one's name and text


@dataclass(frozen=True)
class Problem:
    cause: Cause
    name: str


Record = Chat | Folder | Preferences | Problem
