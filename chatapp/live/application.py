"""The ASGI application: Django, and a runtime that its lifespan starts and stops."""

from typing import Any

from channels.routing import ProtocolTypeRouter
from channels.security.websocket import WebsocketDenier
from django.http import HttpRequest

from chatapp.live.handoff import Asgi, HandOff, Receive, Send
from chatapp.live.runtime import Runtime

_RUNTIME = "holdfast.runtime"


class Application:
    def __init__(self, django: Asgi) -> None:
        self.runtime = Runtime()
        self._route: Asgi = ProtocolTypeRouter(
            {
                "http": HandOff(django),
                "websocket": WebsocketDenier.as_asgi(),
                "lifespan": self._lifespan,
            }
        )

    async def __call__(
        self, scope: dict[str, Any], receive: Receive, send: Send
    ) -> None:
        await self._route({**scope, _RUNTIME: self.runtime}, receive, send)

    async def _lifespan(
        self, scope: dict[str, Any], receive: Receive, send: Send
    ) -> None:
        await receive()
        self.runtime.start()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await self.runtime.shut_down()
        await send({"type": "lifespan.shutdown.complete"})


def runtime_of(request: HttpRequest) -> Runtime:
    runtime: Runtime = request.scope[_RUNTIME]  # type: ignore[attr-defined]
    return runtime
