"""The mock model server. A test plays the model, one call and one delta at a time."""

import json
import queue
import select
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.waiting import PATIENCE

_RECEIPT = {"X-Request-Id": "req_42"}


class Call:
    """One request, in either protocol, which stays silent until it is told to speak."""

    def __init__(self, handler):
        self.path = handler.path
        self.headers = handler.headers
        self.body = json.loads(handler.rfile.read(int(self.headers["Content-Length"])))
        self.over = threading.Event()
        self._socket = handler.connection
        self._anthropic = self.path.endswith("/messages")
        self._started = False

    @property
    def turns(self):
        return [(turn["role"], turn["content"]) for turn in self.body["messages"]]

    def say(self, *texts):
        for text in texts:
            if self._anthropic:
                delta = {"type": "text_delta", "text": text}
                self.event("content_block_delta", index=1, delta=delta)
            else:
                self.data(choices=[{"delta": {"content": text}}])
        return self

    def think(self, text):
        if self._anthropic:
            delta = {"type": "thinking_delta", "thinking": text}
            return self.event("content_block_delta", index=0, delta=delta)
        return self.data(choices=[{"delta": {"reasoning_content": text}}])

    def use(self, name, arguments, index=0):
        """Start a call, or with no name go on with its arguments."""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        if not self._anthropic:
            function = {"name": name, "arguments": text}
            fragment = {"index": index, "id": f"id{index}", "function": function}
            return self.data(choices=[{"delta": {"tool_calls": [fragment]}}])
        if name:
            block = {"type": "tool_use", "id": f"id{index}", "name": name}
            self.event("content_block_start", index=2 + index, content_block=block)
        delta = {"type": "input_json_delta", "partial_json": text}
        return self.event("content_block_delta", index=2 + index, delta=delta)

    @property
    def results(self):
        """What tools gave back, in the OpenAI protocol."""
        return [text for role, text in self.turns if role == "tool"]

    def finish(self, word=None):
        if self._anthropic:
            delta = {"stop_reason": word or "end_turn"}
            usage = {"input_tokens": 7, "output_tokens": 3}
            self.event("message_delta", delta=delta, usage=usage)
            self.event("message_stop")
        else:
            self.data(choices=[{"delta": {}, "finish_reason": word or "stop"}])
            self.data(choices=[], usage={"prompt_tokens": 7, "completion_tokens": 3})
            self.raw(b"data: [DONE]\n\n")
        self.close()

    def data(self, **fields):
        return self.raw(f"data: {json.dumps(fields)}\n\n".encode())

    def event(self, name, **fields):
        data = json.dumps({"type": name, **fields})
        return self.raw(f"event: {name}\ndata: {data}\n\n".encode())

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
        self.listing = (200, ["alpha", "beta"])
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
        self.server.calls.append(call)
        self.server.waiting.put(call)
        call.over.wait()

    def do_GET(self):
        self.server.listed_with = self.headers
        status, names = self.server.listing
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"id": n} for n in names]}).encode())

    def log_message(self, *args):
        pass
