"""The tests' mock model, with a listing that both chats accept."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from tests.support.model import ModelServer, _Handler


class _TypedListing(_Handler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")  # Open WebUI insists
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"id": "alpha"}]}).encode())


@contextmanager
def mock_model() -> Iterator[ModelServer]:
    server = ModelServer()
    server.RequestHandlerClass = _TypedListing
    try:
        yield server
    finally:
        server.stop()
