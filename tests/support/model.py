"""The mock model server. A test plays the model, one call and one delta at a time.

It refuses what breaks a protocol, or the rules of the provider that a test names.
"""

import json
import queue
import select
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import provider_rules, replies
from tests.support.waiting import PATIENCE

_RECEIPT = {"X-Request-Id": "req_42"}


class Call:
    """One request, in any protocol, which stays silent until it is told to speak."""

    def __init__(self, handler):
        self.path = handler.path
        self.headers = handler.headers
        self.body = json.loads(handler.rfile.read(int(self.headers["Content-Length"])))
        self.over = threading.Event()
        self._socket = handler.connection
        endings = {"/messages": "messages", "/responses": "responses"}
        self.protocol = endings.get(self.path[self.path.rindex("/") :], "chat")
        is_signed = handler.server.rules is not None
        self._reply = replies.REPLIES[self.protocol](self.body, is_signed=is_signed)
        self._started = False

    @property
    def turns(self):
        """Without the system's."""
        messages = self.body.get("messages") or self.body["input"]
        return [
            (turn["role"], turn["content"])
            for turn in messages
            if turn.get("role", "system") != "system"
        ]

    @property
    def system(self):
        body = self.body
        if self.protocol == "chat":
            return "".join(
                m["content"] for m in body["messages"] if m["role"] == "system"
            )
        return body.get("system") or body.get("instructions", "")

    @property
    def results(self):
        """What tools gave back, in Chat Completions."""
        return [text for role, text in self.turns if role == "tool"]

    def say(self, *texts):
        for text in texts:
            self._send(self._reply.say(text))
        return self

    def think(self, text):
        return self._send(self._reply.think(text))

    def use(self, name, arguments, index=0):
        """Start a call, or with no name go on with its arguments."""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        return self._send(self._reply.use(name, text, index))

    def finish(self, word=None):
        self._send(self._reply.finish(word)).close()

    def data(self, **fields):
        return self.raw(replies.data(**fields))

    def event(self, name, **fields):
        return self.raw(replies.event(name, **fields))

    def raw(self, data):
        if not self._started:
            self._start(200, {"Content-Type": "text/event-stream", **_RECEIPT})
        self._write(b"%x\r\n%b\r\n" % (len(data), data))
        return self

    def refuse(self, status, body="{}", headers=None):
        self._start(status, {"Content-Type": "application/json", **(headers or {})})
        self.raw(body.encode()).close()

    def close(self):
        """End the body as HTTP asks, whether or not the answer had finished."""
        self._write(b"0\r\n\r\n")
        self.drop()

    def drop(self):
        self.over.set()

    def hung_up(self, wait=PATIENCE):
        """Whether Holdfast closes its end while this one is still open."""
        if not select.select([self._socket], [], [], wait)[0]:
            return False
        with suppress(ConnectionResetError):
            return self._socket.recv(1, socket.MSG_PEEK) == b""
        return True

    def _send(self, records):
        for record in records:
            self.raw(record)
        return self

    def _start(self, status, headers):
        self._started = True
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"HTTP/1.1 {status} X\r\nTransfer-Encoding: chunked\r\n{lines}\r\n"
        self._write(head.encode())

    def _write(self, data):
        with suppress(ConnectionError):
            self._socket.sendall(data)


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.forget()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def forget(self):
        self.calls = []
        self.refused = []  # by the rules, with the error of each
        self.rules = None
        self.listing = (200, ["alpha", "beta"])  # names, or whole entries
        self.pages = {}  # other paths' JSON
        self.waiting = queue.Queue()

    def next_call(self):
        return self.waiting.get(timeout=PATIENCE)

    def __exit__(self, *error):
        self.stop()

    def stop(self):
        for call in self.calls:
            call.drop()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        call = Call(self)
        for rule in filter(None, [provider_rules.protocol, self.server.rules]):
            for status, error in rule(call):
                print("The mock model refuses a call:", error)
                self.server.refused.append((call, error))
                call.refuse(status, json.dumps(error))
                return
        self.server.calls.append(call)
        self.server.waiting.put(call)
        call.over.wait()

    def do_GET(self):
        self.server.listed_with = self.headers
        status, models = self.server.listing
        page = {"data": [{"id": m} if isinstance(m, str) else m for m in models]}
        if self.path in self.server.pages:
            status, page = 200, self.server.pages[self.path]
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(page).encode())

    def log_message(self, *args):
        pass
