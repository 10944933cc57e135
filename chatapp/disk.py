"""Telling a full disk from other failures."""

import errno
import sqlite3

# A quota, or a limit on a file's size, fills up as a disk does.
_SYSTEM_CODES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
# SQLite calls most of those an I/O error, as it does a write to a failing disk.
_SQLITE_CODES = {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMSIZE,
}
_POSTGRES_CODE = "53100"


def is_full(error: BaseException | None) -> bool:
    """Whether this error, or one that it wraps, comes of a write that found no room."""
    return error is not None and (
        getattr(error, "errno", None) in _SYSTEM_CODES
        or getattr(error, "sqlite_errorcode", None) in _SQLITE_CODES
        or getattr(error, "sqlstate", None) == _POSTGRES_CODE
        or is_full(error.__cause__)
    )


def complaint(place: object, error: BaseException) -> str:
    """For the operator, who may have several disks."""
    return f"The disk that holds {place} is full or failing: {error}"
