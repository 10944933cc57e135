"""The database, and Redis."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from chatapp import limits
from chatapp.config.environment import text

SQLITE_FILE = "holdfast.sqlite3"


def redis_url() -> str:
    url = text("REDIS_URL")
    with suppress(ValueError):  # for a port that is no number
        parts = urlsplit(url)
        if not url or (parts.scheme in ("redis", "rediss", "unix") and parts.port != 0):
            return url
    raise ImproperlyConfigured("REDIS_URL must look like redis://host:6379/0.")


def database(folder: Path, lease_seconds: float) -> dict[str, Any]:
    url = text("DATABASE_URL")
    if not url:
        return _sqlite(folder / SQLITE_FILE)
    try:
        scheme = urlsplit(url).scheme
        if scheme in ("sqlite", "postgres", "postgresql"):
            config = environ.Env.db_url_config(url)
            if scheme != "sqlite":
                return _postgres(config, lease_seconds)
            if config["NAME"] != ":memory:":
                return _sqlite(Path(config["NAME"]))
    except ValueError:
        pass
    raise ImproperlyConfigured(
        "DATABASE_URL must look like postgres://user:password@host:5432/name, "
        "with special characters in the password percent-encoded."
    )


def _sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "OPTIONS": {
            # FULL, so that what was shown survives a power cut as well as a crash.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "transaction_mode": "IMMEDIATE",
            "timeout": limits.SQLITE_LOCK_SECONDS,
        },
    }


def _postgres(config: dict[str, Any], lease_seconds: float) -> dict[str, Any]:
    wait = limits.POSTGRES_WAIT_SECONDS
    own = config.get("OPTIONS", {})
    timeouts = {
        "lock_timeout": f"{wait}s",
        # A frozen process must lose its locks before its lease, or none could reap it.
        "idle_in_transaction_session_timeout": f"{lease_seconds * 400:.0f}ms",
    }
    chosen = own.get("options", "")  # by the URL, which wins
    options = {
        "connect_timeout": wait,
        "tcp_user_timeout": wait * 1000,
        "keepalives_idle": wait,
        **own,
        "pool": {
            "min_size": 1,
            "max_size": limits.POSTGRES_CONNECTIONS,
            "timeout": wait,
            "reconnect_timeout": 1,  # or its backoff would outlast the outage
        },
    }
    return config | {
        "ENGINE": "chatapp.postgres",
        "OPTIONS": options,
        "TIMEOUTS": {name: it for name, it in timeouts.items() if name not in chosen},
        "CONN_MAX_AGE": 0,
        "CONN_HEALTH_CHECKS": True,
    }
