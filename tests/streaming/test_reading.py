"""From a model's socket to `emit`: pacing, faults, cancelling, TLS and proxies."""

import asyncio
import functools
import gzip
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing, suppress

import httpx
import psutil
import pytest

from streaming import limits
from streaming.clock import Clock, reading_clock
from streaming.deltas import Text, text_of
from streaming.generation import Generation
from streaming.prompt import Prompt
from streaming.providers import http
from streaming.providers.openai import OpenAI
from streaming.providers.pacing import BURST_BYTES
from streaming.reasons import StreamError
from streaming.talk import Turn
from tests.support.waiting import PATIENCE, run
from tests.support.wire import END, HEAD, Wire, chunk, record, token, write_certificate

PROMPT = Prompt("m", [Turn("user", "Hi")])
NEVER = 10**9  # seconds, for a clock that only the test rings
over_both = pytest.mark.parametrize("wire", ["http", "https"], indirect=True)
over_tls = pytest.mark.parametrize("wire", ["https"], indirect=True)
paced = pytest.mark.skipif(sys.platform != "linux", reason="relies on SO_RCVLOWAT")


def on_a_loop(test):
    @functools.wraps(test)
    def run_test(*arguments, **fixtures):
        run(asyncio.wait_for(test(*arguments, **fixtures), PATIENCE))

    return run_test


@pytest.fixture
def wire(request, monkeypatch, tmp_path):
    """Each generation asks once, and every host's name leads to this server."""
    monkeypatch.setattr(limits, "ATTEMPTS", 1)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    look_up = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *a, **k: look_up("127.0.0.1", *a, **k)
    )
    certificate = None
    if getattr(request, "param", "http") == "https":
        certificate = write_certificate(tmp_path / "model.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    http._ssl_context.cache_clear()
    with closing(Wire(certificate)) as server:
        yield server
    http._ssl_context.cache_clear()


class Asking:
    def __init__(self, url, prompt=PROMPT, clock=None, connect_seconds=60, **tuning):
        self.heard = asyncio.Queue()
        provider = OpenAI(url, "key", connect_seconds=connect_seconds)
        emit = self.heard.put_nowait
        generation = Generation(provider, prompt, limits.Tuning(**tuning), emit)
        reading_clock.set(clock)
        self.task = asyncio.create_task(generation.run())

    def taken(self):
        return [self.heard.get_nowait() for _ in range(self.heard.qsize())]

    async def result(self):
        """The words that are not yet taken, and the reason."""
        outcome = await self.task
        return text_of(self.taken()), outcome.reason

    async def cancel(self):
        self.task.cancel()
        await asyncio.wait([self.task])
        assert self.task.cancelled()


async def begun(wire, url=None, **options):
    """An answer whose first word has been heard."""
    asking = Asking(url or wire.url, **options)
    peer = await wire.next_request()
    peer.send(HEAD, token("a"))
    assert await asking.heard.get() == Text("a")
    return asking, peer


async def turns(count=20):
    for _ in range(count):
        await asyncio.sleep(0)


def give_a_turn(clock):
    for _ in range(limits.REST_TICKS):
        clock._ring()


def sockets_to(wire):
    ours = psutil.Process().net_connections()
    return [c for c in ours if c.raddr and c.raddr.port == wire.port]


@paced
@over_both
@on_a_loop
async def test_tokens_wait_for_the_tick_and_come_joined_before_the_commit(wire):
    clock = Clock(NEVER)
    asking, peer = await begun(wire, clock=clock)
    for _ in range(2):
        clock._ring()
        writer = asyncio.create_task(clock.next_tick_read())
        for text in "bcd":
            peer.send(token(text))
            await turns()
        assert asking.taken() == []
        clock._ring()
        await turns(limits.READ_TURNS)
        assert not writer.done()
        assert asking.taken() == [Text("bcd")]
        await writer


@over_both
@on_a_loop
async def test_the_first_word_and_one_after_a_silence_wait_for_no_tick(wire):
    clock = Clock(NEVER)
    asking, peer = Asking(wire.url, clock=clock), await wire.next_request()
    peer.send(HEAD, token(""))
    await turns()
    peer.send(token("a"))
    assert await asking.heard.get() == Text("a")
    give_a_turn(clock)
    await turns()
    peer.send(token("b"))
    assert await asking.heard.get() == Text("b")


@on_a_loop
async def test_a_running_clock_lets_each_token_through(wire):
    asking, peer = await begun(wire, clock=Clock(0.01))
    for text in "bcd":
        peer.send(token(text))
        assert await asking.heard.get() == Text(text)


@over_both
@on_a_loop
async def test_a_burst_waits_for_no_tick(wire):
    asking, peer = await begun(wire, clock=Clock(NEVER))
    padding = chunk(b":" + b" " * 2 * BURST_BYTES + b"\n")
    await asyncio.to_thread(peer.send, token("b" * 20) * 40_000, END[:-5], padding)
    assert await asking.result() == ("b" * 800_000, None)


@on_a_loop
async def test_waiting_for_the_tick_is_not_the_models_silence(wire):
    clock = Clock(NEVER)
    asking, peer = await begun(wire, clock=clock, idle_seconds=0)
    peer.send(token("b"), END)
    await turns()
    give_a_turn(clock)
    assert await asking.result() == ("b", None)


FAULTS = {
    "close": lambda peer: peer.socket.close(),
    "reset": lambda peer: peer.reset(),
    "malformed chunk": lambda peer: peer.send(b"nonsense\r\n"),
}


@over_both
@pytest.mark.parametrize("fault", FAULTS)
@on_a_loop
async def test_words_that_wait_for_a_tick_outlive_a_fault(wire, fault):
    clock = Clock(NEVER)
    asking, peer = await begun(wire, clock=clock)
    peer.send(token("b"), token("c"), token("lost")[:-9])
    if fault == "malformed chunk":
        peer.send(b" " * 9)
    FAULTS[fault](peer)
    await turns()
    give_a_turn(clock)
    assert await asking.result() == ("bc", "upstream_closed")
    await turns(3)
    assert sockets_to(wire) == []


@over_both
@pytest.mark.parametrize("fault", FAULTS)
@on_a_loop
async def test_words_that_come_with_the_head_outlive_a_fault(wire, fault):
    asking, peer = Asking(wire.url), await wire.next_request()
    peer.send(HEAD + token("a"), token("b"))
    FAULTS[fault](peer)
    assert await asking.result() == ("ab", "upstream_closed")


@over_both
@pytest.mark.parametrize("fault", FAULTS)
@on_a_loop
async def test_words_that_wait_for_their_reader_outlive_a_fault(wire, fault):
    provider = OpenAI(wire.url, "", connect_seconds=PATIENCE)
    async with aclosing(provider.stream(PROMPT)) as deltas:
        receipt = asyncio.ensure_future(anext(deltas))
        peer = await wire.next_request()
        peer.send(HEAD)
        await receipt
        peer.send(token("a"), token("b"))
        FAULTS[fault](peer)
        await turns()
        assert await anext(deltas) == Text("ab")
        with pytest.raises(StreamError):
            await anext(deltas)


@over_both
@on_a_loop
async def test_a_reader_that_stalls_stops_the_sender(wire):
    provider = OpenAI(wire.url, "", connect_seconds=PATIENCE)
    async with aclosing(provider.stream(PROMPT)) as deltas:
        receipt = asyncio.ensure_future(anext(deltas))
        peer = await wire.next_request()
        peer.send(HEAD)
        await receipt
        peer.socket.settimeout(0.2)
        with pytest.raises(TimeoutError):
            await asyncio.to_thread(peer.send, *[token("a" * limits.MIB)] * 64)


@over_both
@on_a_loop
async def test_cancelling_between_ticks_closes_the_socket(wire):
    asking, _ = await begun(wire, clock=Clock(NEVER))
    assert len(sockets_to(wire)) == 1
    await asking.cancel()
    assert sockets_to(wire) == []


@on_a_loop
async def test_cancelling_an_upload_that_is_not_read_closes_the_socket(wire):
    asking = Asking(wire.url, Prompt("m", [Turn("user", "a" * 16 * limits.MIB)]))
    await wire.accept()
    await turns(200)
    await asking.cancel()
    await turns(3)
    assert sockets_to(wire) == []


@over_both
@pytest.mark.parametrize("is_twice", [False, True])
@on_a_loop
async def test_cancelling_at_any_turn_of_connecting_leaks_no_socket(wire, is_twice):
    for count in range(10):
        asking = Asking(wire.url)
        await wire.accept()
        await turns(count)
        asking.task.cancel()
        await turns(is_twice)
        await asking.cancel()
        await turns(3)
        assert sockets_to(wire) == [], count


def test_only_our_own_deadlines_limit_a_silence(wire):
    async def be_silent_for_a_day():
        asking, peer = await begun(wire, idle_seconds=NEVER, total_seconds=NEVER)
        loop = asyncio.get_running_loop()
        now = loop.time
        loop.time = lambda: now() + 24 * 3600
        await turns()
        peer.send(token("b"), END)
        return await asking.result()

    assert run(be_silent_for_a_day()) == ("b", None)


@pytest.mark.parametrize("reply", [b"", b"HTTP/1.1 200 O", b"nonsense\r\n\r\n"])
@on_a_loop
async def test_a_server_that_hangs_up_was_reached_and_is_asked_once(wire, reply):
    asking, peer = Asking(wire.url), await wire.next_request()
    peer.send(reply)
    peer.socket.close()
    # A second request would get no answer, and so this would never return.
    assert await asking.result() == ("", "upstream_closed")


@over_tls
@on_a_loop
async def test_a_silent_handshake_is_unreachable(wire):
    asking = Asking(wire.url, connect_seconds=0.05)
    assert await asking.result() == ("", "upstream_unreachable")


@on_a_loop
async def test_an_unknown_host_is_unreachable(wire, monkeypatch):
    def fail(*_):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    assert await Asking("http://model.test").result() == ("", "upstream_unreachable")


@over_tls
@pytest.mark.parametrize("fault", ["issuer", "host"])
@on_a_loop
async def test_a_wrong_certificate_is_unreachable(wire, monkeypatch, fault):
    if fault == "issuer":
        monkeypatch.delenv("SSL_CERT_FILE")
    host = "model.test" if fault == "host" else "127.0.0.1"
    asking = Asking(f"https://{host}:{wire.port}")
    await wire.next_request()
    outcome = await asking.task
    assert outcome.reason == "upstream_unreachable"
    assert "certificate verify failed" in outcome.detail


@on_a_loop
async def test_a_redirect_is_not_followed(wire):
    asking, peer = Asking(wire.url), await wire.next_request()
    peer.send(b"HTTP/1.1 307 X\r\nLocation: /other\r\nContent-Length: 0\r\n\r\n")
    assert await asking.result() == ("", "upstream_error")


@on_a_loop
async def test_a_password_in_the_address_is_sent(wire):
    _, peer = await begun(wire, wire.url.replace("//", "//a:b@"))
    assert b"Authorization: Basic YTpi\r\n" in peer.head


@pytest.mark.parametrize(
    ("headers", "result"),
    [
        (b"Set-Cookie: " + b"a" * 60_000 + b"\r\n", ("a", None)),
        (b"Server: a\r\nContent-Type: text/event-stream\r\n" * 100, ("a", None)),
        (b"X-Name: \xe5\xad\x97\xff\r\n", ("a", None)),
        (b"Set-Cookie: " + b"a" * 200_000 + b"\r\n", ("", "upstream_closed")),
    ],
    ids=["long", "repeated", "not ASCII", "endless"],
)
@on_a_loop
async def test_odd_headers(wire, headers, result):
    asking, peer = Asking(wire.url), await wire.next_request()
    reply = HEAD[:-2] + headers + b"\r\n" + token("a") + END
    with suppress(ConnectionError):
        await asyncio.to_thread(peer.send, reply)
    assert await asking.result() == result


@over_both
@on_a_loop
async def test_a_gzipped_body_that_ends_with_its_connection(wire):
    asking, peer = Asking(wire.url), await wire.next_request()
    body = gzip.compress(record("a") + b"data: [DONE]")
    peer.send(b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n", body)
    peer.socket.close()
    assert await asking.result() == ("a", None)


@pytest.mark.parametrize(
    ("variable", "host", "is_proxied"),
    [
        ("HTTP_PROXY", "model.test", True),
        ("ALL_PROXY", "model.test", True),
        ("HTTPS_PROXY", "model.test", False),
        ("ALL_PROXY", "near.test", False),
        ("ALL_PROXY", "localhost", False),
    ],
)
@on_a_loop
async def test_which_requests_go_by_a_proxy(
    wire, monkeypatch, variable, host, is_proxied
):
    monkeypatch.setenv(variable, wire.url)
    monkeypatch.setenv("NO_PROXY", "near.test")
    url = f"http://{host}:{wire.port}"
    asking, peer = await begun(wire, url, clock=Clock(0.01))
    assert peer.head.startswith(b"POST http://" if is_proxied else b"POST /")
    peer.send(token("b"), END)
    assert await asking.result() == ("b", None)


@pytest.mark.parametrize(
    ("scheme", "greeting"), [("http", b"CONNECT model.test:443"), ("socks5", b"\5\1\0")]
)
@on_a_loop
async def test_https_is_tunnelled_through_a_proxy(wire, monkeypatch, scheme, greeting):
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://127.0.0.1:{wire.port}")
    asking, proxy = Asking("https://model.test"), await wire.accept()
    assert await asyncio.to_thread(proxy.socket.recv, len(greeting)) == greeting
    await asking.cancel()


@on_a_loop
async def test_asking_does_not_queue_for_the_loops_threads(wire, model):
    loop, free = asyncio.get_running_loop(), threading.Event()
    loop.set_default_executor(ThreadPoolExecutor(1))
    loop.run_in_executor(None, free.wait)
    try:
        asking = Asking(f"http://model.test:{model.server_port}")
        threading.Thread(target=lambda: model.next_call().say("a").finish()).start()
        assert await asking.result() == ("a", None)
    finally:
        free.set()


@on_a_loop
async def test_the_request_is_encoded_off_the_loop(wire, monkeypatch):
    threads, build = [], httpx.AsyncClient.build_request

    def spy(*arguments, **options):
        threads.append(threading.current_thread())
        return build(*arguments, **options)

    monkeypatch.setattr(httpx.AsyncClient, "build_request", spy)
    await begun(wire)
    assert [thread is threading.current_thread() for thread in threads] == [False]


def test_aiohttp_is_loaded_only_for_an_answer(model):
    program = f"""
import asyncio, sys
from streaming.providers.openai import OpenAI
provider = OpenAI({model.url!r}, "", connect_seconds=60)
for step in provider.models, provider.prepare:
    asyncio.run(step())
    print("aiohttp" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["False", "True"]
