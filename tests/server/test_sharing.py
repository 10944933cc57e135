"""What a link shows, what it never shows, and for how long."""

import base64
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.template import Template
from django.test.utils import instrumented_test_render

from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.chat import deletion, turns
from chatapp.chat.models import Case, Conversation, Message
from chatapp.sharing import copying
from chatapp.sharing.links import Branch
from chatapp.sharing.models import Link, Policy
from chatapp.spending.models import UsageRecord
from streaming.reasons import Reason
from tests.support.client import Client, Stream, cookies_for
from tests.support.databases import on_both_databases
from tests.support.files import SCAN, attach, manual, pdf, picture
from tests.support.history import another_answer, chat, long_chat
from tests.support.staff import Visitor, act, admin_cookies, post

HIDDEN = "[This quoted a file that is not shared]"


@pytest.fixture
def bob(server):
    return Client(server.url, cookies_for("bob"))


def share(client, message_id):
    """Gives the link's path."""
    dialog = post(client, f"/messages/{message_id}/share/")
    address = dialog.html.select_one("#address")["value"]
    return address.removeprefix(str(client.http.base_url))


def link_to(message):
    return message.conversation.owner.links.create(message=message)


def texts(page):
    return [part.text.strip() for part in page.html.select("[data-part=text]")]


def results(page):
    return [result.text for result in page.html.select(".outcome pre")]


def answered(client, model, page, text):
    model.next_call().say(text).finish()
    return client.when(page, lambda a: (a.status, a.text) == ("complete", text))


@contextmanager
def stream(client, path, answer_id, cursor=0):
    url = f"{path}answers/{answer_id}/stream/"
    with client.http.stream("GET", url, params={"cursor": cursor}) as response:
        assert response.status_code == 200
        held = Stream(response)
        yield held


def test_a_link_shows_its_branch_with_files_sources_and_models(alice, bob, model):
    ids = [attach(alice, "fees.txt", b"Fees: 40"), attach(alice, "a.png", picture())]
    page = alice.send("How much?", attachment=ids)
    page = alice.send(
        "Why?", answered(alice, model, page, "Forty."), model="openai:beta"
    )
    cited = {"url": "https://a.example/", "title": "Tariff", "end_index": 0}
    drawn = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    more = {
        "annotations": [{"type": "url_citation", "url_citation": cited}],
        "images": [{"image_url": {"url": drawn}}],
    }
    model.next_call().say("By law.").data(choices=[{"delta": more}]).finish()
    path = share(alice, alice.ended(page).answer.id)

    shown = bob.open(path)
    assert texts(shown) == ["How much?", "Forty.", "Why?", "By law."]
    assert [it.text for it in shown.html.select(".author")] == ["alpha", "beta"]
    assert shown.html.select_one("[data-part=sources] a")["href"] == cited["url"]
    pictures = [bob.http.get(it["src"]) for it in shown.html.select("article img")]
    assert [it.headers["Content-Type"] for it in pictures] == ["image/jpeg"] * 2
    text = bob.open(shown.html.select_one(".file a")["href"]).html
    assert "Fees: 40" in text.text
    assert text.select_one("[data-cancel]")["href"] == path
    assert bob.http.get(text.select_one("[download]")["href"]).content == b"Fees: 40"
    assert not shown.html.select("article button, article form")

    copy = post(bob, f"{path}copy/")
    alice.http.post(f"{page.path}delete/")
    pictures = [bob.http.get(it["src"]) for it in copy.html.select("article img[src]")]
    assert [it.headers["Content-Type"] for it in pictures] == ["image/jpeg"] * 2
    assert copy.html.select_one("[data-part=sources] a")["href"] == cited["url"]
    assert Client(bob.http.base_url, {}).open(path).path == "/accounts/login/"


def test_it_never_shows_later_messages_other_versions_or_instructions(
    alice, bob, model
):
    User.objects.filter(username="alice").update(instructions="secret of the account")
    first = attach(alice, "secret.txt", b"secret of the first try")
    page = alice.send("A secret", instructions="secret of the chat", attachment=first)
    page = answered(alice, model, page, "A secret answer")
    question = page.html.select_one("[data-role=user]")["data-id"]
    edit = {"request_id": page.field("request_id"), "edited": "Hi", "removed": first}
    page = post(alice, f"/questions/{question}/edit/", **edit)
    page = answered(alice, model, page, "A secret version")
    page = answered(alice, model, alice.retry(page), "Hello")
    path, shared = share(alice, page.answer.id), page.answer.id
    later = attach(alice, "secret.txt", b"secret for later")
    page = alice.send("A later secret", page, attachment=later)
    model.next_call().say("A secret that is running")
    alice.send("A secret in the queue", alice.showing(page, "running"))

    others = Message.objects.exclude(id=shared).values_list("id", flat=True)
    for id_ in others:
        assert bob.open(f"{path}answers/{id_}/stream/?cursor=0").status == 404
        for name in "at", "around", "before", "from", "edit":
            assert "secret" not in bob.http.get(path, params={name: id_}).text
    for id_ in first, later:
        for route in "", "text/", "pictures/1/":
            assert bob.open(f"{path}files/{id_}/{route}").status == 404
    shown, copy = bob.open(path), post(bob, f"{path}copy/")
    for each in shown, copy:
        assert (texts(each), each.html.title.text) == (["Hi", "Hello"], "Hi · Holdfast")
    bob.send("And now?", copy)
    assert "secret" not in str(model.next_call().body)
    assert "secret" not in bob.http.get("/export/").text + str(shown.html)


@pytest.mark.settings(CHAT_CONTEXT_TOKENS=20_000)
def test_a_projects_files_stay_private_even_where_a_tool_has_read_them(
    alice, bob, model
):
    project = User.objects.get(username="alice").projects.create(
        name="Secret project", instructions="Secret orders"
    )
    private = [
        attach(alice, "a secret.pdf", manual(60)),
        attach(alice, "b secret.pdf", pdf("One", SCAN)),
    ]
    project.files.add(*private)
    own = attach(alice, "own.txt", b"Open to all")
    page = alice.send("Hm?", alice.open(project.get_absolute_url()), attachment=own)
    path, call = share(alice, page.answer.id), model.next_call()
    with stream(bob, path, page.answer.id) as envelopes:
        call.use("search_files", {"query": "code41"})
        call.use("read_file", {"file": "b", "first_page": 2}, 1)
        call.use("read_file", {"file": "own.txt"}, 2).finish()
        seen = str(list(envelopes))
    page = answered(alice, model, page, "Done.")
    assert ["secret" in result for result in results(page)] == [True, True, False]
    with stream(bob, path, page.answer.id) as envelopes:
        seen += str(list(envelopes))

    shown, copy = bob.open(path), post(bob, f"{path}copy/")
    shared_again = alice.open(share(bob, copy.answer.id))
    for each in shown, copy, shared_again:
        assert results(each) == [HIDDEN, HIDDEN, results(page)[2]]
        seen += str(each.html.select("main"))
    bob.send("More", copy)
    asked = model.next_call()
    assert str(asked.turns).count("Open to all") == 2  # the file, and the result
    seen += str(asked.body) + bob.http.get("/export/").text
    assert "Done." in seen
    assert ("secret" in seen.lower(), "key is code" in seen) == (False, False)
    assert [bob.open(f"{path}files/{id_}/").status for id_ in private] == [404, 404]


def test_a_running_answer_streams_from_any_cursor_and_cannot_be_stopped(
    alice, bob, model
):
    page, call = alice.send("Hi"), model.next_call().say("One")
    id_ = alice.showing(page, "One").answer.id
    shown = bob.open(path := share(alice, id_))
    assert (shown.answer.status, shown.answer.text) == ("streaming", "One")
    assert "/stop/" not in str(shown.html)
    assert shown.html.select_one("noscript meta[http-equiv=refresh]")
    assert bob.stop(shown).status == 404
    assert post(bob, f"{path}copy/").path == path

    cursor = shown.answer.cursor
    with stream(bob, path, id_, cursor) as theirs, alice.stream(id_, cursor) as hers:
        call.say(" two")
        patch = next(theirs)
        assert (patch["after"], patch) == (cursor, next(hers))
    call.say(" three")
    alice.stop(alice.showing(page, "three"))
    with stream(bob, path, id_, patch["sequence"]) as resumed:
        rest = list(resumed)
    assert (rest[0]["after"], rest[-1]["kind"]) == (patch["sequence"], "end")
    assert ("three" in str(rest), "two" in str(rest)) == (True, False)
    assert "This answer was stopped." in bob.open(path).answer.article.text


@pytest.mark.parametrize("way", ["revoke", "delete", "disable", "turn off"])
def test_each_way_of_ending_a_link_ends_its_streams(alice, bob, admin, model, way):
    file_id = attach(alice, "a.txt", b"A file")
    page, call = alice.send("Hi", attachment=file_id), model.next_call().say("One")
    path = share(alice, page.answer.id)
    with stream(bob, path, page.answer.id) as envelopes:
        envelopes.until("One")
        if way == "revoke":
            post(alice, f"/settings/links/{Link.objects.get().id}/revoke/")
        elif way == "delete":
            post(alice, f"{page.path}delete/")
        elif way == "disable":
            act(admin, "/admin/accounts/user/", "disable", Link.objects.get().owner)
        else:
            Policy.objects.create(is_allowed=False)
        assert "patch" not in [envelope["kind"] for envelope in envelopes]
    User.objects.update(is_active=True)

    routes = ["", f"answers/{page.answer.id}/stream/?cursor=0", f"files/{file_id}/"]
    assert [bob.open(path + route).status for route in routes] == [404] * 3
    refused = post(bob, f"{path}copy/")
    assert (refused.status, "This link does not work" in refused.error) == (404, True)
    if way in ("revoke", "turn off"):
        call.say(" two").finish()
        assert alice.ended(page).answer.text == "One two"


@on_both_databases
def test_a_copy_is_made_once_costs_nothing_and_outlasts_its_original(alice, bob, model):
    original = chat("Hi", "Hello", "Zebras?", "Stri", reason=Reason.LENGTH)
    question, *_, last = original.messages.order_by("id")
    question.attachments.add(attach(alice, "fees.txt", b"Fees: 40"))
    path, usage = share(alice, last.id), UsageRecord.objects.count()
    with ThreadPoolExecutor(3) as threads:
        copies = list(threads.map(lambda _: post(bob, f"{path}copy/"), range(3)))
    copies.append(post(bob, f"{path}copy/"))
    assert len({copy.path for copy in copies}) == 1
    assert all(texts(copy) == ["Hi", "Hello", "Zebras?", "Stri"] for copy in copies)
    assert (UsageRecord.objects.count(), Case.objects.count()) == (usage, 1)
    assert (Conversation.objects.count(), Attachment.objects.count()) == (2, 2)

    deletion.delete_account(original.owner)
    copy = bob.open(copies[0].path)
    assert copy.answer.reason == "length"
    assert bob.open("/search/?q=zebras").html.select(".hit")
    bob.send("Go on", copy)
    assert "Fees: 40" in str(model.next_call().turns)


@pytest.mark.parametrize(("fault", "kept"), [(OSError, 0), (SystemExit, 2)])
def test_a_copy_that_broke_off_is_made_whole_by_the_next_press(
    database, monkeypatch, fault, kept
):
    branch = Branch(link_to(long_chat(4).messages.latest("id")))
    reader, copy = User.objects.create(username="bob"), copying._copy
    theirs = Message.objects.filter(conversation__owner=reader).order_by("id")

    def copy_two(*arguments):
        if theirs.count() == 2:
            raise fault
        copy(*arguments)

    with monkeypatch.context() as patch, pytest.raises(fault):  # noqa: PT012
        patch.setattr(copying, "_copy", copy_two)
        copying.copy_for(reader, branch)
    assert theirs.count() == kept
    copying.copy_for(reader, branch)
    assert [it.text for it in theirs] == [f"Message {n}." for n in range(4)]


def test_a_long_branch_is_paged_within_the_link(database):
    messages = list(long_chat(100).messages.order_by("id"))
    bob = Visitor(cookies_for("bob"))
    last = bob.open(link_to(messages[59]).get_absolute_url())
    first = bob.open(last.html.select_one("#earlier a")["href"])
    assert texts(first) + texts(last) == [f"Message {n}." for n in range(60)]
    again = bob.open(first.html.select_one("#later a")["href"])
    end = bob.open(again.html.select_one("#later a")["href"])
    assert (texts(end)[-1], end.html.select("#later a")) == ("Message 59.", [])


def test_the_owner_sees_each_link_once_and_revokes_it(database):
    first = chat("Tides", "High").messages.latest("id")
    another_answer(first, "Low")
    turns.rename(first.conversation, "On tides")
    link_to(chat("Not hers", "No", username="bob").messages.latest("id"))
    alice = Visitor(cookies_for("alice"))
    page = alice.open(first.get_absolute_url())
    button = page.html.select_one("button[aria-label=Share]")
    page.html.select_one("#composer")["action"] = button["formaction"]
    dialogs = [alice.submit(page, "#composer") for _ in range(2)]
    (address,) = {it.html.select_one("#address")["value"] for it in dialogs}
    shown = alice.open(address)
    assert (texts(shown), shown.html.h1.text) == (["Tides", "High"], "On tides")

    listed = alice.open("/settings/links/").html.select(".entries a")
    assert [(a.text, a["href"] in address) for a in listed] == [("On tides", True)]
    for dialog in dialogs:
        assert "not shared any chat" in alice.submit(dialog).html.text
    assert (alice.open(address).status, Link.objects.count()) == (404, 1)


def test_an_admin_turns_sharing_off_and_on_again(database):
    answer = chat("Hi", "Hello").messages.latest("id")
    path = link_to(answer).get_absolute_url()
    alice, admin = Visitor(cookies_for("alice")), Visitor(admin_cookies())
    before = alice.open(answer.get_absolute_url())
    before.html.select_one("#composer")["action"] = f"/messages/{answer.id}/share/"

    admin.submit(admin.open("/admin/sharing/policy/"), "#policy_form", is_allowed=None)
    assert alice.open(path).status == 404
    assert not alice.open(answer.get_absolute_url()).html.select("[data-share]")
    refused = alice.submit(before, "#composer")
    assert (refused.status, "turned sharing off" in refused.html.text) == (403, True)
    assert alice.open("/settings/links/").html.select(".entries button")

    admin.submit(admin.open("/admin/sharing/policy/"), "#policy_form", is_allowed="on")
    assert texts(alice.open(path)) == ["Hi", "Hello"]


def test_one_template_shows_a_message_everywhere(database, monkeypatch):
    monkeypatch.setattr(Template, "_render", instrumented_test_render)
    conversation = chat("Hi", "Hello")
    answer = conversation.messages.latest("id")
    for cookies, path in (
        (cookies_for("alice"), conversation.get_absolute_url()),
        (cookies_for("bob"), link_to(answer).get_absolute_url()),
        (admin_cookies(), f"/admin/review/chats/{conversation.id}/"),
    ):
        used = [
            template.name for template in Visitor(cookies).django.get(path).templates
        ]
        assert used.count("chat/message.html") == 2, path
