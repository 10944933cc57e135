"""Leaving tokens in their socket until the clock gives them a turn.

This raises the socket's low-water mark, below which the kernel does not call it
readable. Unlike pausing the transport, that works beneath TLS and proxies, and a burst,
a close or a reset still wakes the reader at once. Where the system has no such mark, as
on Windows, tokens are read as they come.
"""

import socket

from streaming import limits
from streaming.clock import Clock

# About 80 tokens in their JSON, by when a read's own cost no longer matters.
BURST_BYTES = 16 * limits.KIB


class Pacer:
    """For one response. With no clock or no socket, it delays nothing."""

    def __init__(self, connection: socket.socket | None, clock: Clock | None) -> None:
        self._socket = connection
        self._clock = clock
        self._is_held = False

    def hold(self) -> None:
        if self._clock and not self._is_held:
            self._is_held = True
            self._wake_at(BURST_BYTES)
            self._clock.call_in_turn(self._release)

    def _release(self) -> None:
        self._is_held = False
        self._wake_at(1)

    def _wake_at(self, size: int) -> None:
        if self._socket is None:
            return
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)
        except OSError:  # it has closed, or the system has no such mark
            self._socket = None
