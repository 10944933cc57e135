"""The application that `serve` runs. It takes no answers until its lifespan starts."""

import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chatapp.settings")
_django = get_asgi_application()

# These need Django set up.
from chatapp.full_disk import BodyGuard  # noqa: E402
from chatapp.live.application import Application  # noqa: E402

application = Application(BodyGuard(_django))
