"""The application that `serve` runs. It takes no answers until its lifespan starts."""

import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chatapp.settings")
_django = get_asgi_application()

from chatapp.live.application import Application  # noqa: E402 - it needs Django set up

application = Application(_django)
