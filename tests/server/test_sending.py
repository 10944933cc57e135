"""Send, Stop and Retry as plain forms, and the input that they refuse."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from chatapp import limits
from chatapp.chat.models import Message, Rendering
from chatapp.web.wording import NOTES
from streaming.reasons import Reason
from tests.support.client import Client, cookies_for
from tests.support.databases import on_both_databases


@on_both_databases
def test_the_next_prompt_holds_the_branch_with_its_incomplete_answers(alice, model):
    page = alice.send("  indented\r\nline\0")
    model.next_call().think("private").say("half").drop()
    page = alice.send("More", alice.ended(page), model="openai:beta")
    call = model.next_call()
    assert call.turns == [
        ("user", "  indented\nline\ufffd"),
        ("assistant", "half"),
        ("user", "More"),
    ]
    assert call.body["model"] == "beta"


def test_an_answer_stopped_before_its_first_token_is_left_out(alice, model):
    page, _ = alice.send("One"), model.next_call()
    alice.send("Two", alice.stop(page))
    assert model.next_call().turns == [("user", "One\n\nTwo")]


@on_both_databases
def test_a_repeated_send_has_one_effect(alice, model):
    form = alice.open()
    with ThreadPoolExecutor(4) as threads:
        pages = list(threads.map(lambda _: alice.send("Hi", form), range(4)))
    assert len({page.answer.id for page in pages}) == 1
    model.next_call().say("Yes").finish()
    alice.ended(pages[0])
    assert (Message.objects.count(), len(model.calls)) == (2, 1)


def test_other_text_under_the_same_id_is_not_dropped(alice):
    form = alice.open()
    assert alice.send("One", form).answer.id != alice.send("Two", form).answer.id


@on_both_databases
def test_retry_makes_one_sibling_and_keeps_the_first(alice, model):
    page = alice.send("Hi", model="openai:beta")
    model.next_call().say("first").drop()
    first = alice.ended(page)
    assert len(model.calls) == 1

    assert alice.retry(first).answer.id == alice.retry(first).answer.id
    call = model.next_call()
    call.say("second").finish()
    assert (call.turns, call.body["model"]) == ([("user", "Hi")], "beta")
    assert [answer.text for answer in alice.ended(page).answers] == ["second"]
    kept = alice.open(f"{page.path}?at={first.answer.id}").answer
    assert (kept.text, kept.reason) == ("first", "upstream_closed")


def test_a_stale_page_branches_and_overwrites_nothing(alice, model):
    page = alice.send("Hi")
    model.next_call().say("Hello").finish()
    stale = alice.ended(page)
    newer, _ = alice.send("From one tab", stale), model.next_call()
    alice.send("From another", stale, request_id="0" * 32)
    assert model.next_call().turns[-2:] == [
        ("assistant", "Hello"),
        ("user", "From another"),
    ]
    assert "From one tab" in alice.open(f"{page.path}?at={newer.answer.id}").html.text


def test_refusals_say_why_and_keep_the_text(alice, model):
    running = alice.send("Hi")
    too_long = "字" * (limits.MESSAGE_CHARS + 1)
    for text, page, changes, words in [
        ("\n  \n", None, {}, "Type a message"),
        (too_long, None, {}, "500,000 characters"),
        ("\nDraft", running, {"tools": "unheard_of"}, "not among your tools"),
        ("Draft", running, {"parent": "9" * 30}, "out of date"),
        ("Draft", None, {"request_id": "x"}, "out of date"),
        ("</textarea>", None, {"model": "openai:other"}, "no longer available"),
    ]:
        refused = alice.send(text, page, **changes)
        assert (refused.status, refused.draft) == (400, text)
        assert words in refused.error
    assert Message.objects.count() == 2


def test_the_longest_message_fits_in_a_request(alice, model):
    text = "😀" * limits.MESSAGE_CHARS
    alice.send(text)
    assert model.next_call().turns == [("user", text)]


@pytest.mark.parametrize(
    "start",
    [
        b"Content-Length: 104857600\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n6400000\r\n"
        + b"x" * (limits.REQUEST_BYTES + 1),
    ],
    ids=["declared", "chunked"],
)
@pytest.mark.process
def test_an_oversized_body_is_refused_before_it_has_arrived(server, alice, start):
    with socket.create_connection(("127.0.0.1", server.port)) as raw:
        raw.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\n" + start)
        assert raw.recv(1000).startswith(b"HTTP/1.1 413")
    assert alice.http.post("/", content=b"x" * 20 * limits.MIB).status_code == 413
    assert alice.open().status == 200


@pytest.mark.process
def test_a_body_is_not_parsed_before_django_has_checked_its_sender(server):
    # Twisted's own parser, which would run on the event loop, refuses this with a 400.
    unparsable = {"Content-Type": "multipart/form-data; boundary=x"}
    stranger = Client(server.url, {}).http
    response = stranger.post("/attachments/", content=b"--y\r\n", headers=unparsable)
    assert (response.status_code, "text/html" in response.headers["Content-Type"]) == (
        403,
        True,
    )


def test_a_bad_cursor_is_a_400(alice):
    url = f"/answers/{alice.send('Hi').answer.id}/stream/"
    for query in [
        "",
        "?cursor=",
        "?cursor=-1",
        "?cursor=x",
        "?cursor=1.5",
        "?cursor=" + "9" * 99,
    ]:
        response = alice.http.get(url + query)
        assert (response.status_code, "cursor" in response.text) == (400, True)


def test_another_users_chat_is_a_404(server, alice):
    page = alice.send("Secret")
    bob, answer = Client(server.url, cookies_for("bob")), page.answer.id
    assert bob.open(page.path).status == 404
    assert bob.send("Hi", page).status == 404
    assert bob.stop(page).status == bob.retry(page).status == 404
    assert bob.http.get(f"/answers/{answer}/stream/?cursor=0").status_code == 404
    own = bob.send("Hi")
    assert bob.open(f"{own.path}?at={answer}").status == 404
    assert bob.send("Hi", own, parent=answer).status == 400
    assert "Secret" not in bob.open().html.text
    assert alice.open(page.path).answer.status == "streaming"


def test_strangers_are_sent_to_sign_in_and_changes_need_a_csrf_token(server, alice):
    page = alice.send("Hi")
    stranger = Client(server.url, {})
    for path in ["/", page.path, f"/answers/{page.answer.id}/stream/?cursor=0"]:
        assert stranger.open(path).path == "/accounts/login/"
    assert alice.http.get(f"/answers/{page.answer.id}/stop/").status_code == 405
    del alice.http.headers["X-CSRFToken"]
    assert [act(page).status for act in (alice.stop, alice.retry)] == [403, 403]
    assert alice.send("Hi").status == 403


def test_a_429_reads_as_busy_and_never_as_the_providers_text(server, alice, model):
    page = alice.send("my question")
    model.next_call().refuse(429, '{"error": "org-1234"}', {"Retry-After": "600"})
    page = alice.ended(page)
    assert "The model is busy" in page.answer.article.text
    assert "org-1234" in Message.objects.get(id=page.answer.id).detail
    assert "org-1234" not in str(page.html) + server.output
    assert 429 in [log.get("http_status") for log in server.logs]
    assert "my question" not in server.output


def test_every_reason_has_a_sentence():
    assert set(NOTES) == set(Reason)


@on_both_databases
def test_nuls_and_surrogates_are_saved(alice, model):
    page = alice.send("Hi")
    model.next_call().say("a\0", "\ud83d", "b\ud83d", "\ude00").finish()
    assert alice.ended(page).answer.text == "a\ufffd\ufffdb😀"
    assert Message.objects.get(id=page.answer.id).text == "a\ufffd\ufffdb😀"


@on_both_databases
def test_finished_html_is_kept_until_the_renderer_changes(alice, model):
    page = alice.send("Hi")
    model.next_call().say("fresh").finish()
    alice.ended(page)
    assert Rendering.objects.update(parts=[["text", "kept", {}]]) == 1
    assert alice.open(page.path).answer.text == "kept"
    Rendering.objects.update(version="older")
    assert alice.open(page.path).answer.text == "fresh"
    assert Rendering.objects.get().version != "older"


def test_the_list_has_the_latest_chat_first_and_pages_through_the_rest(alice, model):
    page = alice.send("<b>First</b>")
    owner = Message.objects.first().conversation.owner
    for n in range(limits.CONVERSATIONS_PER_PAGE):
        owner.conversations.create(title=f"Chat {n}")

    def links(shown):
        return shown.html.select("#chats a.row")

    older = links(alice.open())[-1]["href"]
    more = [a.text for a in links(alice.open(older))]
    assert (len(more), more[-1]) == (limits.CONVERSATIONS_PER_PAGE + 1, "<b>First</b>")
    beyond = links(alice.open(f"/?page={limits.PAGES_IN_SIDEBAR + 1}"))
    assert [a.text for a in beyond] == ["Newer chats", "<b>First</b>"]
    assert links(alice.send("Again", alice.stop(page)))[0].text == "<b>First</b>"
