"""The application that `serve` runs. By itself it starts no writer, so no answers."""

import os

from channels.routing import ProtocolTypeRouter
from channels.security.websocket import WebsocketDenier
from django.core.asgi import get_asgi_application

from chatapp.live.handoff import HandOff

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chatapp.settings")

application = ProtocolTypeRouter(
    {"http": HandOff(get_asgi_application()), "websocket": WebsocketDenier.as_asgi()}
)
