"""Reading the environment. Every mistake gets a message that names its setting."""

import math
import os
import re
import secrets
from dataclasses import dataclass, field, fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import httpx
from django.core.exceptions import ImproperlyConfigured
from dotenv import load_dotenv
from dotenv.parser import parse_stream
from filelock import FileLock
from platformdirs import user_data_path

from streaming import limits

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SQLITE_FILE = "holdfast.sqlite3"


@dataclass(frozen=True)
class ProviderSettings:
    base_url: str
    api_key: str = field(repr=False)
    models: list[str]


def read_env_file(path: Path) -> None:
    """The environment wins over the file."""
    if not path.is_file():
        return
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in parse_stream(file):
                if line.error or (line.key and line.value is None):
                    raise ImproperlyConfigured(
                        f"Near line {line.original.line} of {path}, write NAME=value."
                    )
        load_dotenv(path, encoding="utf-8-sig", interpolate=False)
    except (OSError, ValueError) as error:
        raise ImproperlyConfigured(
            f"{path} must be a readable UTF-8 file ({type(error).__name__})."
        ) from None


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def choice(name: str, *options: str) -> str:
    """The first option is the default."""
    value = text(name) or options[0]
    if value not in options:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(options)}.")
    return value


def data_dir() -> Path:
    path = Path(text("CHAT_DATA_DIR") or user_data_path("holdfast", appauthor=False))
    path = path.expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"CHAT_DATA_DIR is not usable: {error}") from None
    if not os.access(path, os.W_OK):
        raise ImproperlyConfigured(f"CHAT_DATA_DIR is not writable: {path}")
    return path


def secret_key(folder: Path) -> str:
    if key := text("SECRET_KEY"):
        return key
    path = folder / "secret_key"
    with FileLock(folder / "secret_key.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def public_urls() -> list[httpx.URL]:
    name = "CHAT_PUBLIC_URL"
    urls = [_http_url(name, url, "https://chat.example.com") for url in items(name)]
    if any(url.raw_path != b"/" or url.userinfo for url in urls):
        raise ImproperlyConfigured(f"{name} must end after its host and port.")
    if len({url.scheme for url in urls}) > 1:
        raise ImproperlyConfigured(f"{name} must not mix http and https.")
    return urls


def provider(prefix: str, default_url: str) -> ProviderSettings | None:
    url, key = text(f"{prefix}_BASE_URL"), text(f"{prefix}_API_KEY")
    models = items(f"{prefix}_MODELS")
    if not url and not key:
        if models:
            raise ImproperlyConfigured(
                f"{prefix}_MODELS needs {prefix}_BASE_URL or {prefix}_API_KEY."
            )
        return None
    if not re.fullmatch(r"[!-~]*", key):
        raise ImproperlyConfigured(
            f"{prefix}_API_KEY holds a space or a character that no key has."
        )
    if any(len(model) > limits.MODEL_NAME_CHARS for model in models):
        raise ImproperlyConfigured(f"{prefix}_MODELS holds a name that is too long.")

    url = (url or default_url).rstrip("/")
    _http_url(f"{prefix}_BASE_URL", url, default_url)
    # These are added to the URL, so ones that are there already would be doubled.
    doubled = ["/chat/completions", "/v1/messages"]
    if not default_url.endswith("/v1"):
        doubled.append("/v1")
    for ending in filter(url.endswith, doubled):
        raise ImproperlyConfigured(f"Leave {ending} off the end of {prefix}_BASE_URL.")
    return ProviderSettings(url, key, models)


def local_model(*, has_provider: bool) -> str | None:
    name = text("CHAT_LOCAL_MODEL")
    if not name:
        available = not has_provider and find_spec("mistralrs")
        return DEFAULT_LOCAL_MODEL if available else None
    if name.lower() == "off":
        return None
    if not find_spec("mistralrs"):
        raise ImproperlyConfigured(
            "CHAT_LOCAL_MODEL needs mistralrs, which has no build for this platform."
        )
    if not (
        Path(name).expanduser().is_dir() or re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)
    ):
        raise ImproperlyConfigured(
            "CHAT_LOCAL_MODEL must be a folder, a Hugging Face name such as "
            f"{DEFAULT_LOCAL_MODEL}, or off."
        )
    return name


def tuning() -> limits.Tuning:
    values = {}
    for limit in fields(limits.Tuning):
        name = f"CHAT_{limit.name.upper()}"
        if value := text(name):
            values[limit.name] = _positive(name, value, whole=limit.type is int)
    return limits.Tuning(**values)


def redis_url() -> str:
    url = text("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://", "unix://")):
        raise ImproperlyConfigured("REDIS_URL must look like redis://host:6379/0.")
    return url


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
    # A frozen process must lose its locks before its lease, or none could reap it.
    timeouts = (
        f"-c lock_timeout={wait * 1000} "
        f"-c idle_in_transaction_session_timeout={lease_seconds * 400:.0f}"
    )
    options = {
        "connect_timeout": wait,
        "tcp_user_timeout": wait * 1000,
        "keepalives_idle": wait,
        **own,
        "options": f"{timeouts} {own.get('options', '')}",
        "pool": {
            "min_size": 1,
            "max_size": limits.POSTGRES_CONNECTIONS,
            "timeout": wait,
            "reconnect_timeout": 1,  # or its backoff would outlast the outage
        },
    }
    return config | {"OPTIONS": options, "CONN_MAX_AGE": 0, "CONN_HEALTH_CHECKS": True}


def _http_url(name: str, value: str, example: str) -> httpx.URL:
    try:
        url = httpx.URL(value)
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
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
