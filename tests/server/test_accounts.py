"""Inviting, approving, disabling, resetting and deleting accounts."""

import pytest
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import Group, Permission
from django.test import override_settings

from chatapp.accounts.models import User
from chatapp.chat.models import Message
from chatapp.spending.models import UsageRecord
from tests.support.client import CSRF_TOKEN, Client, cookies_for
from tests.support.databases import on_both_databases
from tests.support.staff import (
    Visitor,
    act,
    admin_cookies,
    post,
    reviewer_cookies,
    said,
)

USERS, PASSWORD = "/admin/accounts/user/", "correct horse 中文"


class Stranger(Client):
    def __init__(self, server):
        super().__init__(server.url, {})
        # For this host, so that the one that signing in brings takes its place.
        self.http.cookies.set("csrftoken", CSRF_TOKEN, "127.0.0.1")

    def sign_in(self, username, password=PASSWORD):
        return post(self, "/accounts/login/", login=username, password=password)

    def choose_password(self, link, password=PASSWORD):
        form = self.open(link)
        return post(self, form.path, new_password1=password, new_password2=password)


def heading(page):
    return page.html.h1.text


def test_a_link_sets_a_password_once_and_a_reset_voids_the_old_one(server, admin):
    group = Group.objects.get(name="Reviewers")
    invited = post(admin, f"{USERS}invite/", username="nina", groups=group.id)
    link = invited.html.select_one(".links code").text
    assert "already exists" in said(post(admin, f"{USERS}invite/", username="NINA"))
    nina = Stranger(server)
    assert "too short" in nina.choose_password(link, "short").html.text
    assert heading(nina.choose_password(link)) == "New chat"
    assert nina.open("/admin/review/").status == 200
    assert "has been used" in Stranger(server).open(link).html.text

    reset = act(admin, USERS, "reset", *User.objects.all())
    assert "Your own account was left" in said(reset)
    assert heading(nina.open()) == "Sign in"
    assert heading(Stranger(server).sign_in("nina")) == "Sign in"
    Stranger(server).choose_password(
        reset.html.select_one(".links code").text, "a new one!"
    )
    assert heading(Stranger(server).sign_in("nina", "a new one!")) == "New chat"
    assert link.split("/")[-2] not in server.output


@pytest.mark.settings(CHAT_SIGNUP="approval")
def test_a_newcomer_waits_for_approval(server, admin):
    form = {"username": "nina", "password1": PASSWORD, "password2": PASSWORD}
    nina = Stranger(server)
    assert heading(post(nina, "/accounts/signup/", **form)) == "Waiting for approval"
    assert heading(nina.sign_in("nina")) == "Waiting for approval"
    waiting = admin.open(f"{USERS}?state=waiting").html.select(".field-username")
    assert [cell.text for cell in waiting] == ["nina"]
    for action, title in ("disable", "Account disabled"), ("enable", "New chat"):
        act(admin, USERS, action, User.objects.get(username="nina"))
        assert heading(nina.sign_in("nina")) == title


def test_guesses_are_counted_across_processes_and_sign_up_is_closed(server, serve):
    User.objects.create_user("nina", password=PASSWORD)
    both = [server, serve()]
    for attempt in range(5):
        assert (
            "not correct" in Stranger(both[attempt % 2]).sign_in("Nina", "x").html.text
        )
    assert "Too many failed" in Stranger(server).sign_in("nina").html.text

    form = {"username": "eve", "password1": PASSWORD, "password2": PASSWORD}
    assert (
        heading(post(Stranger(server), "/accounts/signup/", **form))
        == "No new accounts"
    )
    assert User.objects.count() == 1


@on_both_databases
def test_disabling_ends_answers_and_streams_in_any_process(serve, admin, model):
    alice = Client(serve().url, cookies_for("alice"))
    page, call = alice.send("Hi"), model.next_call().say("One")
    with alice.stream(page.answer.id) as stream:
        stream.until("One")
        act(admin, USERS, "disable", *User.objects.all())
        assert stream.end()["payload"]["reason"] == "admin_cancel"
    assert call.hung_up()
    assert Message.objects.latest("id").text == "One"
    assert [user.username for user in User.objects.filter(is_active=True)] == ["root"]
    assert "Enable alice first" in said(act(admin, USERS, "reset", *User.objects.all()))
    act(admin, USERS, "enable", *User.objects.all())
    assert heading(alice.open()) == "Sign in"


def test_deleting_an_account_first_offers_the_export_that_has_the_files(alice):
    assert alice.open("/accounts/delete/").html.select('a[href="/export/zip/"]')


@on_both_databases
def test_deleting_an_account_leaves_only_its_usage(server, alice, admin, model):
    file = alice.upload("a.txt", b"Words").json()["file"]["id"]
    alice.upload("unsent.txt", b"Words")
    page, call = alice.send("Hi", attachment=file), model.next_call().say("One")
    alice.showing(page, "One")
    assert (
        "not your username" in post(alice, "/accounts/delete/", username="a").html.text
    )
    assert heading(post(alice, "/accounts/delete/", username="alice")) == "Sign in"
    assert call.hung_up()
    assert not Message.objects.exists()
    assert list(server.data_dir.glob("uploads/*/*")) == []
    record = UsageRecord.objects.get()
    assert (record.user, record.status, record.output_tokens) == (None, "stopped", 1)

    assert "only admin" in post(admin, "/accounts/delete/", username="root").html.text
    act(admin, USERS, "delete_selected", User.objects.get(), post="yes")
    assert User.objects.get().is_active


def test_whoever_manages_accounts_can_take_no_other_right(server, admin, alice):
    hr, team = (
        User.objects.create(username="hr", is_staff=True),
        Group.objects.create(name="Team"),
    )
    hr.user_permissions.set(Permission.objects.filter(codename__regex="_(user|group)$"))
    reviewer_cookies()
    reviewers = Group.objects.get(name="Reviewers")
    client, before = Client(server.url, cookies_for("hr")), User.objects.order_by("id")
    with_rights = [user for user in before if user.has_rights]
    assert [user.username for user in with_rights] == ["root", "hr", "rita"]
    plain = User.objects.get(username="alice")

    form = {"username": "alice", "is_active": "on", "groups": team.id}
    form |= {"date_joined_0": "2020-01-01", "date_joined_1": "00:00"}
    everything = list(Permission.objects.values_list("id", flat=True))
    claims = {"is_superuser": "on", "is_staff": "on", "user_permissions": everything}
    change = f"{USERS}{plain.id}/change/"
    assert "successfully" in said(post(client, change, **form, **claims))
    assert "valid choice" in said(
        post(client, change, **form | {"groups": reviewers.id})
    )
    assert "already exists" in said(post(client, change, **form | {"username": "Rita"}))
    assert "valid choice" in said(
        post(client, f"{USERS}invite/", username="x", groups=reviewers.id)
    )
    post(
        client,
        f"/admin/auth/group/{team.id}/change/",
        name="Crew",
        permissions=everything,
    )
    plain.refresh_from_db()
    assert (plain.groups.get().name, plain.has_rights) == ("Crew", False)

    for user in with_rights:
        for page in "change", "password", "delete":
            assert post(client, f"{USERS}{user.id}/{page}/", post="yes").status == 403
    for action in "reset", "disable", "unlink":
        assert "Only a superuser can change root" in said(
            act(client, USERS, action, *with_rights)
        )
    assert act(client, USERS, "delete_selected", *with_rights, post="yes").status == 403
    assert User.objects.filter(is_active=True, password="").count() == 4


@override_settings(SIGNUP="approval")
@pytest.mark.usefixtures("database", "quick_passwords")
def test_an_admin_is_told_that_someone_waits_and_who():
    root, nina = Visitor(admin_cookies()), Visitor()
    assert root.open("/admin/").html.select_one("#waiting .count").text == "0"
    form = {"username": "n47", "password1": PASSWORD, "password2": PASSWORD}
    about = {"first_name": "Nina 林", "email": "nina@example.com"}
    nina.submit(nina.open("/accounts/signup/"), **form, **about)

    home = root.open("/admin/")
    assert home.html.select_one("#waiting .count").text == "1"
    waiting = root.open(home.html.select_one("#waiting a")["href"])
    cells = waiting.html.select(".field-username, .field-person div")
    assert [cell.text for cell in cells] == ["n47", "Nina 林", "nina@example.com"]
    assert not Visitor(reviewer_cookies()).open("/admin/").html.select("#waiting")


def test_an_admin_sees_and_unlinks_an_identity(database):
    root, nina = Visitor(admin_cookies()), User.objects.create_user("nina")
    claims = {"userinfo": {"preferred_username": "n.lin"}}
    SocialAccount.objects.create(user=nina, provider="sso", uid="47", extra_data=claims)
    listed, own = root.open(f"{USERS}?q=47"), root.open(f"{USERS}{nina.id}/change/")
    assert listed.html.select_one(".field-linked_as").text == "n.lin"
    assert "n.lin (47)" in own.html.select_one(".field-identities").text

    assert "nina, who now has no way in" in said(root.act(USERS, "unlink", nina))
    assert not SocialAccount.objects.exists()
    assert said(root.act(USERS, "unlink", nina)) == "Accounts changed: 0."
