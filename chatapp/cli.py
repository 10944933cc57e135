"""The `holdfast` command, which is also `manage.py`."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from chatapp import __version__


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):
        print(f"Holdfast {__version__}")
        return
    os.umask(0o077)  # the database holds every chat and every session's cookie
    os.environ["DJANGO_SETTINGS_MODULE"] = "chatapp.settings"
    # daphne's WebSocket library would parse C to speed up what Holdfast never uses.
    os.environ["AUTOBAHN_USE_NVX"] = "0"
    try:
        # Left to Django, a wrong setting would read "Unknown command: 'serve'".
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"Holdfast cannot start. {error}")
    execute_from_command_line()
