"""Parsing markdown for Copy or an export. A long text goes to a child process."""

import logging
from collections.abc import Callable
from typing import TypeVar

from chatapp import limits
from chatapp.connections import release_connection
from streaming.children.child import Bounds
from streaming.children.pool import Pool
from streaming.children.protocol import ChildError

logger = logging.getLogger(__name__)

T = TypeVar("T")

BOUNDS = Bounds(seconds=25, megabytes=1024, niceness=5)  # the longest answer takes 2 s

_pool = Pool("long texts", BOUNDS)


def tidy(owner_id: int, function: Callable[[T], str], subject: T, plain: str) -> str:
    """`plain` has the same words untidied, and stands in if the child fails."""
    if len(plain) <= limits.TIDIED_AT_ONCE_CHARS:
        return function(subject)
    release_connection()
    try:
        return _pool.submit(owner_id, function, subject).result()
    except ChildError as error:
        logger.error("a long text was left as it is", extra={"error": error.cause})
        return plain
