from typing import NamedTuple

from django.contrib.auth import SESSION_KEY, get_user
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone


class SessionTicket(NamedTuple):
    """What lets a stream stay open, and how often that is checked again."""

    session_key: str
    check_seconds: float
    permission: str | None = None

    @property
    def holder(self) -> str:
        return self.session_key

    def is_valid(self) -> bool:
        """Whether a request with this session would still be let in."""
        request = HttpRequest()
        request.session = SessionStore(self.session_key)
        user = get_user(request)
        return user.has_perm(self.permission) if self.permission else user.is_active


def end_all(user_id: int) -> None:
    """Django only ignores a disabled user's sessions, so enabling would revive them."""
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if SessionStore().decode(session.session_data).get(SESSION_KEY) == str(user_id):
            session.delete()
