"""The address rules, downloads and search engines."""

import gzip
import threading
from itertools import repeat

import pytest

from streaming import limits
from streaming.tools.base import ToolError
from streaming.web import addresses
from streaming.web.download import download
from streaming.web.engines import Engine, Hit
from tests.support.services import free_port
from tests.support.waiting import run
from tests.support.web import BRAVE_KEY, HTML, Web

PRIVATE = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.8.8.8 169.254.1.1 172.16.0.1 192.0.0.8
    192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16
    :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1::
    2001::1 2001:db8::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1
    localhost 2130706433 0x7f.1
"""
PUBLIC = "93.184.215.14 172.32.0.1 2606:2800::1 ::ffff:93.184.215.14 64:ff9b::5db8:d70e"


def test_only_addresses_on_the_internet_are_public():
    assert [a for a in PRIVATE.split() if addresses.is_public(a)] == []
    assert [a for a in PUBLIC.split() if not addresses.is_public(a)] == []


@pytest.mark.parametrize(
    ("written", "asked_for", "opened"),
    [
        ("Read https://a.example/b.", "https://a.example/b", "https://a.example/b"),
        ("(http://a.example/b?c=1), ok", "a.example/b?c=1", "http://a.example/b?c=1"),
        ("[it](https://a.example/T_(b))", "https://a.example/T_(b)", "="),
        ("What is on a.example?", "http://www.A.example/", "https://a.example"),
        ("请读https://a.example/b，然后总结", "https://a.example/b", "="),
        ("请读https://a.example/b然后总结", "https://a.example/b", "="),
        ("对比https://a.example/b和https://c.example/d", "https://c.example/d", "="),
        ("https://a.example/b,https://c.example/d", "https://a.example/b", "="),
        ("https://a.example/茶", "https://a.example/%E8%8C%B6", "https://a.example/茶"),
        ("https://a.example/b", "https://a.example/b#secret", "https://a.example/b"),
        ("https://a.example/b", "https://a.example/b?secret", None),
        ("https://a.example/b", "https://a.example/b/secret", None),
        ("https://a.example/b", "https://secret.a.example/b", None),
        ("https://a.example/b", "https://secret@a.example/b", None),
        ("https://a.example.org/b", "https://a.example", None),
        ("Write to ann@a.example", "https://a.example", None),
    ],
)
def test_what_is_opened_is_what_the_user_wrote(written, asked_for, opened):
    found = addresses.find_among(asked_for, addresses.written_in(written))
    assert found == (asked_for if opened == "=" else opened)


def refusal(url):
    with pytest.raises(ToolError) as caught:
        run(download(url))
    return str(caught.value)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_nothing_is_sent_to_a_private_address(web, host):
    assert "not at a public" in refusal(f"http://{host}:{web.server_port}/")
    assert web.requests == []


def test_each_redirect_is_checked_and_they_are_few(public_web):
    web = public_web
    web.pages["/moved"] = 301, {"Location": "/page", "X-Long": "a" * 20_000}, b""
    web.pages["/page"] = 200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"Hi")
    assert run(download(f"{web.url}/moved")) == (b"Hi", "text/html", "")

    with Web("127.0.0.2") as private:
        web.pages["/out"] = 302, {"Location": private.url}, b""
        assert "not at a public" in refusal(f"{web.url}/out")
        assert private.requests == []

    web.pages["/loop"] = 302, {"Location": "/loop"}, b""
    assert "TooManyRedirects" in refusal(f"{web.url}/loop")
    assert web.requests.count("/loop") == limits.PAGE_REDIRECTS + 1
    web.pages["/ftp"] = 302, {"Location": f"ftp://127.0.0.1:{web.server_port}/"}, b""
    assert "could not be downloaded" in refusal(f"{web.url}/ftp")
    assert "HTTP 404" in refusal(f"{web.url}/absent")


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({}, repeat(b"a" * limits.MIB)),
        ({"Content-Length": 2**40}, b""),
        ({"Content-Encoding": "gzip"}, gzip.compress(bytes(limits.PAGE_BYTES + 1), 1)),
    ],
    ids=["endless", "announced", "packed"],
)
def test_a_page_has_a_largest_size(public_web, headers, body):
    public_web.pages["/"] = 200, headers, body
    assert refusal(public_web.url) == "The page is larger than 20 MB."


def test_a_page_that_stalls_is_given_up(public_web, monkeypatch):
    def stalling():
        yield b"<html>"
        given_up.wait()

    given_up = threading.Event()
    monkeypatch.setattr(limits, "PAGE_SECONDS", 0.2)
    public_web.pages["/"] = 200, HTML, stalling()
    try:
        assert refusal(public_web.url) == "The page did not come in 0.2 s."
    finally:
        given_up.set()


@pytest.mark.parametrize("kind", ["searxng", "brave"])
def test_an_engine_gives_each_web_page_once(web, kind):
    engine = Engine(kind, web.url, BRAVE_KEY)
    assert run(engine.search("!! " + "long " * 200)) == []
    tea = "https://a.example/", "Tea &amp; cake"
    web.results = [tea, ("magnet:?xt=1", "A torrent"), tea]
    assert run(engine.search("茶 & cake")) == [
        Hit(tea[0], "Tea & cake", "On Tea & cake", "")
    ]
    assert web.queries[-1] == "茶 & cake"


def test_each_failure_of_a_search_names_its_cause(web):
    def failure(kind="searxng", url=web.url):
        with pytest.raises(ToolError) as caught:
            run(Engine(kind, url, "wrong").search("tea"))
        return str(caught.value)

    assert "refused its key" in failure("brave")
    assert "ConnectError" in failure(url=f"http://127.0.0.1:{free_port()}")
    web.silent_engines = [["google", "CAPTCHA"]]
    assert "CAPTCHA" in failure()
    for status, body, said in [
        (403, b"", "add json to its search.formats"),
        (429, b"", "no more searches"),
        (500, b"", "HTTP 500"),
        (200, b"<html>", "could not be read"),
        (200, b"{}", "could not be read"),
    ]:
        web.pages["/search"] = status, {}, body
        assert said in failure()
