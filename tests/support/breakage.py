"""Making the real database refuse writes."""

from contextlib import contextmanager

from django.db import connection


@contextmanager
def writes_failing():
    """Every write to a message fails with an operational error, as on a full disk."""
    if connection.vendor == "sqlite":
        body = "BEGIN SELECT abs(-9223372036854775808); END"  # an integer overflow
    else:
        body = _raising("disk_full")
    with _trigger("UPDATE ON chat_message FOR EACH ROW", body):
        yield


@contextmanager
def refusing_chunks_with(word):
    """Chunks that hold the word fail as bad data."""
    holds_it = f"CAST(NEW.delta AS text) LIKE '%{word}%'"
    when = f"INSERT ON chat_chunk FOR EACH ROW WHEN ({holds_it})"
    if connection.vendor == "sqlite":
        body = "BEGIN SELECT RAISE(ABORT, 'refused'); END"
    else:
        body = _raising("data_exception")
    with _trigger(when, body):
        yield


@contextmanager
def refusing_to_end_with(word):
    """On PostgreSQL, as when the database's encoding lacks a character."""
    holds_it = f"CAST(NEW.parts AS text) LIKE '%{word}%'"
    when = f"UPDATE ON chat_message FOR EACH ROW WHEN ({holds_it})"
    with _trigger(when, _raising("feature_not_supported")):
        yield


def _raising(condition):
    _execute(
        f"CREATE FUNCTION {condition}() RETURNS trigger LANGUAGE plpgsql "
        f"AS 'BEGIN RAISE {condition}; END'"
    )
    return f"EXECUTE FUNCTION {condition}()"


@contextmanager
def _trigger(when, body):
    name = f"broken_{when.split()[0]}"
    _execute(f"CREATE TRIGGER {name} BEFORE {when} {body}")
    yield
    sqlite = connection.vendor == "sqlite"
    _execute(f"DROP TRIGGER {name}" + ("" if sqlite else f" ON {when.split()[2]}"))


def _execute(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
