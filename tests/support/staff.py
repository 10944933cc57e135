"""A reviewer and an admin, and what tests do through the admin's pages."""

import csv
import io

import pytest
from django.contrib.auth.models import Group

from chatapp.accounts.models import User
from tests.support.client import Client, Page, cookies_for


def reviewer_cookies(username="rita"):
    user = User.objects.get_or_create(username=username)[0]
    user.groups.add(Group.objects.get(name="Reviewers"))
    return cookies_for(username)


def admin_cookies():
    User.objects.get_or_create(username="root", is_staff=True, is_superuser=True)
    return cookies_for("root")


@pytest.fixture
def reviewer(server):
    return Client(server.url, reviewer_cookies())


@pytest.fixture
def admin(server):
    return Client(server.url, admin_cookies())


def post(client, path, **fields):
    return Page(client.http.post(path, data=fields))


def act(client, path, action, *rows, **fields):
    """Run an action of an admin list."""
    selected = [row.pk for row in rows]
    return post(client, path, action=action, _selected_action=selected, **fields)


def said(page):
    """The admin's messages and errors."""
    found = page.html.select(".messagelist li, .errorlist li")
    return " ".join(element.text for element in found)


def rows_of(response):
    assert response.headers["Content-Type"] == "text/csv; charset=utf-8"
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
