from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest


def is_signed_in(session_key: str) -> bool:
    """Whether a request with this session would still be let in."""
    request = HttpRequest()
    request.session = SessionStore(session_key)
    return get_user(request).is_authenticated
