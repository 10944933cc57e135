"""This installation's folder, secret, address, retention and currency."""

import os
import re
import secrets
from pathlib import Path

import httpx
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

from chatapp import disk
from chatapp.config.environment import http_url, items, text, whole_number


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
    try:
        with FileLock(folder / "secret_key.lock"):
            path.touch(mode=0o600)
            if not path.stat().st_size:
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text().strip()
    except OSError as error:
        if disk.is_full(error):
            raise ImproperlyConfigured(disk.complaint(folder, error)) from None
        raise ImproperlyConfigured(f"CHAT_DATA_DIR is not usable: {error}") from None


def retention_days() -> int | None:
    days = whole_number("CHAT_RETENTION_DAYS")
    if days and days > 36_500:
        raise ImproperlyConfigured("To keep chats for good, unset CHAT_RETENTION_DAYS.")
    return days


def currency() -> str:
    """It only names what prices are in. The published ones are in US dollars."""
    code = text("CHAT_CURRENCY") or "USD"
    if not re.fullmatch("[A-Za-z]{3}", code):
        raise ImproperlyConfigured("CHAT_CURRENCY must be three letters, such as EUR.")
    return code.upper()


def public_urls() -> list[httpx.URL]:
    name = "CHAT_PUBLIC_URL"
    urls = [http_url(name, url, "https://chat.example.com") for url in items(name)]
    if any(url.raw_path != b"/" or url.userinfo for url in urls):
        raise ImproperlyConfigured(f"{name} must end after its host and port.")
    if len({url.scheme for url in urls}) > 1:
        raise ImproperlyConfigured(f"{name} must not mix http and https.")
    return urls
