"""The `holdfast` command, which is also `manage.py`."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "chatapp.settings"
    try:
        # Left to Django, a wrong setting would read "Unknown command: 'serve'".
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"Holdfast cannot start. {error}")
    execute_from_command_line()
