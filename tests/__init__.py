"""Sets Django up, apart from this machine's own settings, before any test loads."""

import atexit
import os
import shutil
import tempfile
from contextlib import chdir

import django

SECRET_KEY = "only-for-tests-" + "0123456789" * 4

_scratch = tempfile.mkdtemp(prefix="holdfast-tests-")
atexit.register(shutil.rmtree, _scratch)
for _name in list(os.environ):
    if _name.startswith(("CHAT_", "DATABASE_URL", "REDIS_URL")):
        del os.environ[_name]
os.environ.update(
    CHAT_DATA_DIR=_scratch,
    SECRET_KEY=SECRET_KEY,
    DJANGO_SETTINGS_MODULE="chatapp.settings",
    DJANGO_ALLOW_ASYNC_UNSAFE="true",  # Playwright keeps a loop on the tests' thread
)
with chdir(_scratch):  # away from any .env
    django.setup()
