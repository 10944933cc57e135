"""Probes, metrics, logs, addresses and backups."""

import tarfile

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.client import Client, cookies_for
from tests.support.databases import on_postgres
from tests.support.holdfast import manage
from tests.support.waiting import until

HTTPS = "https://chat.example.com"


@pytest.mark.settings(CHAT_METRICS_TOKEN="token")
@pytest.mark.process
def test_metrics_need_the_token_and_count_what_happened(server, alice, model):
    for offered in ({}, {"Authorization": "Bearer other"}):
        assert alice.http.get("/metrics", headers=offered).status_code == 403
    page = alice.send("Hi")
    model.next_call().say("Hello").finish("length")
    alice.ended(page)
    alice.send("Hi")

    def samples():
        text = alice.http.get(
            "/metrics", headers={"Authorization": "Bearer token"}
        ).text
        return {
            (sample.name, *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
        }

    expected = {
        ("holdfast_running_answers",): 1,
        ("holdfast_answers_total", "length", "interrupted"): 1,
        ("holdfast_first_token_seconds_count",): 1,
        ("holdfast_commit_lag_seconds_count",): 1,
    }
    until(lambda: expected.items() <= samples().items())


@pytest.mark.process
def test_with_no_token_set_metrics_are_closed(alice):
    response = alice.http.get("/metrics", headers={"Authorization": "Bearer"})
    assert (response.status_code, "CHAT_METRICS_TOKEN" in response.text) == (403, True)


def test_logs_are_json_with_the_answers_id_and_no_text(server, alice, model):
    page = alice.send("private question")
    model.next_call().say("private answer").drop()
    server.printed("answer ended.*\n")
    ours = [log for log in server.logs if log.get("answer_id") == page.answer.id]
    assert [(log["message"], log.get("reason")) for log in ours] == [
        ("answer started", None),
        ("answer ended", "upstream_closed"),
    ]
    assert "private" not in server.output


@on_postgres
@pytest.mark.logs_tracebacks
def test_while_the_database_is_away_it_is_alive_but_not_ready(alice, postgres):
    postgres.stop()
    try:
        assert alice.http.get("/healthz").status_code == 200
        assert alice.http.get("/readyz").status_code == 503
        assert "database is not available" in alice.open().error
    finally:
        postgres.start()
    until(lambda: alice.http.get("/readyz").status_code == 200)
    until(lambda: alice.open().status == 200)


@pytest.mark.settings(CHAT_PUBLIC_URL="http://192.0.2.7:8000")
def test_a_lan_address_takes_one_setting_and_a_mistake_names_it(alice):
    def send(host, origin):
        form = alice.open()
        data = {"request_id": form.field("request_id"), "content": "Hi"}
        headers = {"Host": host, "Origin": f"http://{origin}"}
        return alice.http.post("/", data=data, headers=headers, follow_redirects=False)

    assert send("192.0.2.7:8000", "192.0.2.7:8000").status_code == 302
    for refused, status in [
        (send("other.example", "other.example"), 400),
        (send("localhost", "other.example"), 403),
    ]:
        assert (refused.status_code, "CHAT_PUBLIC_URL" in refused.text) == (
            status,
            True,
        )
    assert alice.http.get("/healthz", headers={"Host": "other.example"}).text == "ok\n"


@pytest.mark.settings(CHAT_PUBLIC_URL=HTTPS)
@pytest.mark.process
def test_behind_https_cookies_are_secure_and_a_missing_header_is_named(server):
    url, host = f"{server.url}/accounts/login/", {"Host": "chat.example.com"}
    assert "X-Forwarded-Proto" in httpx.get(url, headers=host).text
    proxied = {"X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}
    response = httpx.get(url, headers=host | proxied)
    assert "Secure" in response.headers["Set-Cookie"]
    assert "max-age" in response.headers["Strict-Transport-Security"]


def test_check_deploy_is_clean_behind_https(tmp_path):
    check = ["check", "--deploy", "--fail-level", "WARNING"]
    assert manage(tmp_path, *check, CHAT_PUBLIC_URL=HTTPS).returncode == 0
    assert manage(tmp_path, *check).returncode == 1


def test_runserver_points_to_serve(tmp_path):
    assert "Use `serve`" in manage(tmp_path, "runserver", "8001").stderr


def test_a_backup_of_a_running_server_restores_whole(tmp_path, database, serve, model):
    data = tmp_path / "data"
    server = serve(CHAT_DATA_DIR=data, CHAT_LEASE_SECONDS=2)
    (data / "uploads").mkdir()
    (data / "uploads" / "a.lock").write_text("a file")
    cookies = cookies_for("alice")
    alice = Client(server.url, cookies)
    page = alice.send("One")
    model.next_call().say("Finished").finish()
    page = alice.send("Two", alice.ended(page))
    model.next_call().say("Running, ")
    alice.showing(page, "Running,")

    result = manage(tmp_path, "backup", "saved.tar.gz", DATABASE_URL=database)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "saved.tar.gz").stat().st_mode & 0o077 == 0
    server.kill()
    with tarfile.open(tmp_path / "saved.tar.gz") as archive:
        archive.extractall(tmp_path / "restored", filter="data")

    restored = serve(CHAT_DATA_DIR=tmp_path / "restored", DATABASE_URL=None)
    answers = Client(restored.url, cookies).ended(page).answers
    assert [(answer.text, answer.reason) for answer in answers] == [
        ("Finished", None),
        ("Running,", "server_lost"),
    ]
    for name in ("uploads/a.lock", "secret_key"):
        assert (tmp_path / "restored" / name).read_text() == (data / name).read_text()


def test_a_backup_that_cannot_be_made_says_why(tmp_path, database):
    (tmp_path / "taken").write_text("precious")
    for name, url, words in [
        ("new", None, "CHAT_DATA_DIR"),
        ("new", "postgres://127.0.0.1/chat", "pg_dump"),
        ("taken", database, "exists already"),
        ("data/new", database, "outside"),
        ("nowhere/new", database, "No such file"),
    ]:
        result = manage(tmp_path, "backup", name, DATABASE_URL=url)
        assert (result.returncode, words in result.stderr) == (1, True)
    assert (tmp_path / "taken").read_text() == "precious"
