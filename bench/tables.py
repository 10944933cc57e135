"""The database of a server under test, which may be of an earlier version."""

from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from tests.support.client import CSRF_TOKEN


class Tables:
    """Models as of the migrations that the server has applied, with no methods."""

    def __init__(self) -> None:
        loader = MigrationLoader(connection)
        applied = [key for key in loader.applied_migrations if key in loader.graph]
        self._apps = loader.project_state(applied).apps

    def rows(self, model: str) -> Any:
        """The manager of a model such as "chat.Message"."""
        return self._apps.get_model(model).objects

    def sign_in(self, username: str) -> dict[str, str]:
        """Makes the user, and returns their cookies."""
        user = self.rows(settings.AUTH_USER_MODEL).create(username=username)
        session = SessionStore()
        session[auth.SESSION_KEY] = str(user.id)
        session[auth.BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
        with_methods = auth.get_user_model()(password=user.password)
        session[auth.HASH_SESSION_KEY] = with_methods.get_session_auth_hash()
        session.create()
        return {"sessionid": str(session.session_key), "csrftoken": CSRF_TOKEN}
