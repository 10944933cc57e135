from typing import NamedTuple

from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest


class Ticket(NamedTuple):
    """What lets a stream stay open, and how often that is checked again."""

    session_key: str
    check_seconds: float
    permission: str | None = None

    def is_valid(self) -> bool:
        """Whether a request with this session would still be let in."""
        request = HttpRequest()
        request.session = SessionStore(self.session_key)
        user = get_user(request)
        return user.has_perm(self.permission) if self.permission else user.is_active
