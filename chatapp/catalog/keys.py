"""Providers' keys, encrypted with SECRET_KEY, which is not in the database."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def seal(key: str) -> str:
    return _cipher().encrypt(key.encode()).decode() if key else ""


def unseal(sealed: str) -> str | None:
    """None if SECRET_KEY has changed since."""
    try:
        return _cipher().decrypt(sealed).decode() if sealed else ""
    except InvalidToken:
        return None


def _cipher() -> Fernet:
    secret = salted_hmac("holdfast.provider-keys", "", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(secret))
