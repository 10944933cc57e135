"""How many answers a process takes on."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from chatapp.catalog.offers import Offer
from chatapp.live import metrics
from streaming.prompt import Prompt


class Order(NamedTuple):
    """What a runner is told of the answer that it is to run."""

    offer: Offer
    owner_id: int
    prompt: Prompt | None = None  # with none, it is made from the answer's chat


Launch = Callable[[int, Order], None]


class Launcher(Protocol):
    """The runtime, as far as starting an answer needs it."""

    def admit(self) -> AbstractContextManager[Launch]: ...


class NoRoomError(Exception):
    """This process is full, or is shutting down."""


class Admission:
    """Places are taken on views' threads, and given back on the event loop."""

    def __init__(self, places: int) -> None:
        self.is_open = False
        self.taken = 0
        self._places = places
        self._lock = threading.Lock()

    def open(self) -> None:
        self.is_open = True

    def close(self) -> None:
        with self._lock:
            self.is_open = False

    def take(self) -> None:
        with self._lock:
            if not self.is_open or self.taken >= self._places:
                metrics.REFUSED.inc()
                raise NoRoomError
            self.taken += 1

    def give_back(self) -> None:
        with self._lock:
            self.taken -= 1
