"""Through a real nginx: as people set it up unaided, and with deploy/nginx.conf."""

import re
from uuid import uuid4

import httpx
import pytest
from django.urls import URLPattern

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat.models import Message
from chatapp.urls import urlpatterns
from chatapp.web import answers, asking, conversations
from tests.support.client import Client, cookies_for
from tests.support.databases import on_postgres
from tests.support.holdfast import ROOT
from tests.support.nginx import Nginx
from tests.support.relay import Relay
from tests.support.tab import Tab
from tests.support.waiting import until

GZIP_EVERYTHING = "gzip on; gzip_types *; gzip_min_length 0; gzip_proxied any;"
# Else heartbeats would in the end fill any buffer, and push the text out.
NO_HEARTBEATS = pytest.mark.settings(CHAT_HEARTBEAT_SECONDS=3600)


@pytest.fixture
def nginx(tmp_path):
    proxy = Nginx(tmp_path / "nginx")
    yield proxy
    proxy.stop()


@pytest.fixture
def behind_https(serve, nginx):
    return lambda **settings: serve(CHAT_PUBLIC_URL=nginx.url, **settings)


def through(nginx):
    alice = Client(nginx.url, cookies_for("alice"), verify=nginx.trust())
    alice.http.headers["Origin"] = nginx.url
    return alice


@NO_HEARTBEATS
def test_the_first_token_passes_nginx_with_its_defaults_and_gzip(server, nginx, model):
    nginx.start_with_defaults(server.port, GZIP_EVERYTHING)
    alice = Client(nginx.plain_url, cookies_for("alice"))
    page = alice.send("Hello")
    call = model.next_call()

    with alice.stream(page.answer.id) as stream:
        assert stream.headers["Content-Encoding"] == "gzip"
        # The model says no more until each word is here, so none can be held back.
        for word in ("first", "second"):
            call.say(f"{word} ")
            assert stream.until(word)["kind"] == "patch"
        call.finish()
        assert stream.end()["payload"]["status"] == "complete"


def test_heartbeats_hold_the_line_past_the_idle_limit(serve, nginx, model):
    beating = serve(CHAT_HEARTBEAT_SECONDS=0.1)
    mute = serve(CHAT_HEARTBEAT_SECONDS=3600)
    nginx.start_with_defaults(
        beating.port,
        f"location /answers/ {{ proxy_read_timeout 3s; proxy_pass {beating.url}; }} "
        f"location /mute/ {{ proxy_read_timeout 3s; proxy_pass {mute.url}/; }}",
    )
    alice = Client(nginx.plain_url, cookies_for("alice"))
    answer_id = alice.send("Think hard").answer.id

    with alice.stream(answer_id) as stream:
        # A stream with no heartbeats opens later, and nginx cuts it first.
        with pytest.raises(httpx.RemoteProtocolError):
            alice.http.get(f"/mute/answers/{answer_id}/stream/?cursor=0")
        model.next_call().say("At last").finish()
        assert stream.end()["payload"]["status"] == "complete"


def test_a_browser_signs_in_and_chats_over_http2(behind_https, nginx, model, browser):
    nginx.start_as_shipped(behind_https().port, behind_https().port)
    User.objects.create_user("alice", password="correct horse")
    with browser.new_context(ignore_https_errors=True) as profile:
        page = profile.new_page()
        page.goto(nginx.url)
        page.fill("[name=login]", "alice")
        page.fill("[name=password]", "correct horse")
        page.press("[name=password]", "Enter")
        page.wait_for_url(f"{nginx.url}/")

        tab = Tab(page)
        tab.send("Hello")
        call = model.next_call().say("One ")
        tab.shows("One")
        page.reload()
        call.say("two ")
        tab.shows("One two")
        tab.button("Stop").click()
        tab.ends("stopped", "user_cancel")

        assert call.hung_up()
        load = "performance.getEntriesByType('navigation')[0].nextHopProtocol"
        assert page.evaluate(load) == "h2"
        assert {cookie["secure"] for cookie in profile.cookies()} == {True}


def test_what_the_shipped_file_redirects_compresses_and_hides(behind_https, nginx):
    nginx.start_as_shipped(behind_https().port)
    alice = through(nginx)

    moved = httpx.get(f"{nginx.plain_url}/search/?q=x")
    assert moved.headers["Location"] == "https://127.0.0.1/search/?q=x"
    for path in ("/", "/static/js/main.js", "/static/css/thread.css"):
        assert (
            alice.http.get(path).raise_for_status().headers["Content-Encoding"]
            == "gzip"
        )
    with alice.stream(alice.send("Hello").answer.id) as stream:
        assert "Content-Encoding" not in stream.headers
    assert alice.http.get("/healthz").status_code == 200
    assert alice.http.get("/metrics").status_code == 404


def test_a_client_cannot_choose_the_forwarded_headers(behind_https, nginx):
    relay, requests = Relay(behind_https().port), []
    relay.loses_reply_to = lambda data: requests.append(data.decode())
    try:
        nginx.start_as_shipped(relay.port)
        claims = {"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Proto": "http"}
        assert through(nginx).http.get("/", headers=claims).status_code == 200
    finally:
        relay.stop()
    assert re.findall(r"X-Forwarded-(\w+): (\S+)", "".join(requests)) == [
        ("Proto", "https"),
        ("For", "127.0.0.1"),
    ]


def test_the_body_limit_is_the_servers_own(behind_https, nginx):
    nginx.start_as_shipped(behind_https().port)
    http = through(nginx).http

    assert http.post("/healthz", content=b"x" * limits.REQUEST_BYTES).text == "ok\n"
    refused = http.post("/healthz", content=b"x" * (limits.REQUEST_BYTES + 1))
    assert refused.status_code == 413
    assert "nginx" in refused.text


def test_a_process_that_is_down_is_passed_over(behind_https, nginx):
    down, up = behind_https(), behind_https()
    nginx.start_as_shipped(down.port, up.port)
    http = through(nginx).http

    down.kill()
    assert [http.post("/healthz").status_code for _ in range(4)] == [200] * 4
    down.start()
    up.kill()
    assert [http.post("/healthz").status_code for _ in range(4)] == [200] * 4


@on_postgres
def test_a_process_that_is_shutting_down_hands_on_a_send(behind_https, nginx):
    leaving = behind_https(CHAT_SHUTDOWN_SECONDS=3600, CHAT_METRICS_TOKEN="secret")
    staying = behind_https()
    direct = Client(leaving.url, cookies_for("alice"))
    direct.http.headers.update({"Origin": nginx.url, "X-Forwarded-Proto": "https"})
    direct.send("This keeps it running")
    leaving.terminate()
    until(lambda: direct.http.get("/readyz").status_code == 503)

    nginx.start_as_shipped(leaving.port, staying.port)
    alice = through(nginx)

    def a_send_has_met_a_refusal():
        assert alice.send("Hello").status == 200
        metrics = direct.http.get(
            "/metrics", headers={"Authorization": "Bearer secret"}
        )
        return (
            "holdfast_refused_answers_total 0.0" not in metrics.raise_for_status().text
        )

    until(a_send_has_met_a_refusal)


def test_every_way_of_asking_or_stopping_is_handed_on_and_no_other_route():
    shipped = (ROOT / "deploy" / "nginx.conf").read_text()
    handed_on = re.search(r"location ~ (\S+) {[^;]*http_503", shipped)[1]
    for route in filter(lambda each: isinstance(each, URLPattern), urlpatterns):
        view = route.callback
        asks = view.__module__ == asking.__name__ or view is conversations.chat
        path = re.sub(r"<uuid:\w+>", str(uuid4()), f"/{route.pattern}")
        path = re.sub(r"<.+?>", "1", path)
        assert bool(re.match(handed_on, path)) == (asks or view is answers.stop), path


@pytest.fixture
def lossy(behind_https, nginx):
    """Two routes to a process. Gives the POSTs that arrive; the first gets no reply."""
    server, posts = behind_https(), []

    def is_first_post(data):
        if data.startswith(b"POST"):
            posts.append(data.split()[1].decode())
        return data.startswith(b"POST") and len(posts) == 1

    relays = Relay(server.port), Relay(server.port)
    for relay in relays:
        relay.loses_reply_to = is_first_post
    nginx.start_as_shipped(*(relay.port for relay in relays))
    yield posts
    for relay in relays:
        relay.stop()


def test_a_send_whose_reply_is_lost_is_repeated_with_one_effect(lossy, nginx):
    page = through(nginx).send("Hello")

    assert lossy == ["/", "/"]
    assert [a.id for a in Message.objects.filter(role="assistant")] == [page.answer.id]


def test_any_other_post_whose_reply_is_lost_is_not_repeated(lossy, nginx):
    assert through(nginx).http.post("/accounts/password/").status_code == 502
    assert lossy == ["/accounts/password/"]
