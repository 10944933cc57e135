"""A TCP relay that a test can break, to stand in for a bad network or proxy."""

import socket
import threading
from contextlib import suppress

_BAD_GATEWAY = (
    b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
)


class Relay:
    def __init__(self, port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._target = ("127.0.0.1", port)
        self._links = []
        self._silenced = set()
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.bad_gateways = 0  # this many requests for a stream get a 502
        self.idle_seconds = None  # cut a link on which the server says nothing
        self.streams = 0  # requests for a stream so far
        # Called with what a client sends. If true, that arrives but gets no reply.
        self.loses_reply_to = lambda data: False
        threading.Thread(target=self._accept, daemon=True).start()

    def go_silent(self):
        """Open links stay open, and carry nothing more."""
        self._silenced.update(self._links)

    def cut(self):
        for link in self._links:
            _close(*link)

    def stop(self):
        _close(self._listener)
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                link = client, socket.create_connection(self._target)
                link[1].settimeout(self.idle_seconds)
                self._links.append(link)
                doomed = threading.Event()
                for pump in (self._pump_up, self._pump_down):
                    threading.Thread(
                        target=pump, args=[link, doomed], daemon=True
                    ).start()

    def _pump_up(self, link, doomed):
        client, server = link
        with suppress(OSError):
            while data := client.recv(65536):
                if b"/stream/" in data.partition(b"\r\n")[0]:
                    self.streams += 1
                    if self.bad_gateways:
                        self.bad_gateways -= 1
                        client.sendall(_BAD_GATEWAY)
                        break
                if self.loses_reply_to(data):
                    doomed.set()
                self._silenced.discard(link)  # a new request on an idle link works
                server.sendall(data)
        _close(*link)

    def _pump_down(self, link, doomed):
        client, server = link
        with suppress(OSError):
            while (data := server.recv(65536)) and not doomed.is_set():
                if link not in self._silenced:
                    client.sendall(data)
        if link not in self._silenced:
            _close(*link)


def _close(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()
