"""Holdfast's settings, with a database in memory and a model that is only a script."""

from chatapp.config.providers import ProviderSettings
from chatapp.settings import *  # noqa: F403
from streaming.limits import Tuning

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": ":memory:",
        "OPTIONS": {"transaction_mode": "IMMEDIATE"},
    }
}
PROVIDERS = {"scripted": ProviderSettings("openai", "", "", ["model"])}
LOCAL_MODEL = TITLE_MODEL = RETENTION_DAYS = None
MCP_SERVERS = []
LOGGING = {}

# Short and few, so that a short answer meets them.
TUNING = Tuning(
    first_token_seconds=6,
    idle_seconds=6,
    lease_seconds=4,
    replay_seconds=20,
    shutdown_seconds=1,
    running_answers=6,
)
