"""A relay that counts what a server sends, as it is on the wire."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Meter(ThreadingTCPServer):
    """Unlike DevTools, it sees a WebSocket's frames while they are compressed."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.port = port
        self.sizes: list[int] = []  # threads can append with no lock
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def total(self) -> int:
        return sum(self.sizes)

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


class _Connection(BaseRequestHandler):
    server: Meter

    def handle(self) -> None:
        address = ("127.0.0.1", self.server.port)
        with suppress(OSError), socket.create_connection(address) as product:
            upward = (self.request, product, [0])
            threading.Thread(target=_pass_on, args=upward, daemon=True).start()
            _pass_on(product, self.request, self.server.sizes)


def _pass_on(source: socket.socket, sink: socket.socket, sizes: list[int]) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(2**16):
            sizes.append(len(data))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
