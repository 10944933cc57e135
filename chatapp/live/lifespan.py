"""The server's side of ASGI's lifespan protocol, which daphne does not speak."""

import asyncio

from chatapp.live.handoff import Asgi, Event


class Lifespan:
    def __init__(self, application: Asgi) -> None:
        self._application = application
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._replies: asyncio.Queue[Event] = asyncio.Queue()

    async def start_up(self) -> None:
        scope = {"type": "lifespan"}
        running = self._application(scope, self._events.get, self._replies.put)
        self._running = asyncio.ensure_future(running)
        await self._tell("lifespan.startup")

    async def shut_down(self) -> None:
        await self._tell("lifespan.shutdown")

    async def _tell(self, event: str) -> None:
        """Raises whatever the application raises before it replies."""
        await self._events.put({"type": event})
        reply = asyncio.ensure_future(self._replies.get())
        await asyncio.wait([reply, self._running], return_when=asyncio.FIRST_COMPLETED)
        reply.cancel()
        if self._running.done():
            self._running.result()
