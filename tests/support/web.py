"""A loopback server that stands in for web pages, SearXNG and Brave."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from streaming.web import addresses

BRAVE_KEY = "brave-secret"
HTML = {"Content-Type": "text/html"}


def article(title, sentence):
    paragraphs = "".join(f"<p>{sentence} That was point {n}.</p>" for n in range(12))
    return (
        f"<html><head><title>{title}</title></head><body>"
        f'<nav><a href="/">Home</a> <a href="/shop">Our shop</a></nav>'
        f"<article><h1>{title}</h1>{paragraphs}</article></body></html>"
    )


class Web(ThreadingHTTPServer):
    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.pages = {}  # by path: the status, the headers, and the body or its pieces
        self.results = []  # the URL and the title of each
        self.silent_engines = []
        self.requests = []
        self.queries = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def searxng(self, query, _headers):
        if query.get("format") != ["json"]:
            return 200, HTML, b"<html></html>"
        if any(word.startswith("!!") for word in query["q"][0].split()):
            return 302, {"Location": f"{self.url}/elsewhere"}, b""
        self.queries += query["q"]
        results = [
            {"url": u, "title": t, "content": f"On {t}"} for u, t in self.results
        ]
        return _json(200, results=results, unresponsive_engines=self.silent_engines)

    def brave(self, query, headers):
        if headers["X-Subscription-Token"] != BRAVE_KEY:
            return _json(422, error={"code": "SUBSCRIPTION_TOKEN_INVALID"})
        if len(query["q"][0]) > 400 or len(query["q"][0].split()) > 50:
            return _json(422, error={"code": "VALIDATION"})
        self.queries += query["q"]
        on = "On {}" if query.get("text_decorations") == ["false"] else "<b>{}</b>"
        results = [
            {"url": u, "title": t, "description": on.format(t)} for u, t in self.results
        ]
        return _json(200, **{"web": {"results": results}} if results else {})


def _json(status, **fields):
    return status, {"Content-Type": "application/json"}, json.dumps(fields).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        web, url = self.server, urlsplit(self.path)
        web.requests.append(self.path)
        engines = {"/search": web.searxng, "/res/v1/web/search": web.brave}
        if url.path in engines and url.path not in web.pages:
            status, headers, body = engines[url.path](parse_qs(url.query), self.headers)
        else:
            status, headers, body = web.pages.get(url.path, (404, {}, b""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.writelines([body] if isinstance(body, bytes) else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture
def public_web(web, monkeypatch):
    """In this process, its address passes for a public one. No other does."""
    monkeypatch.setattr(addresses, "is_public", lambda ip: ip == "127.0.0.1")
    return web
