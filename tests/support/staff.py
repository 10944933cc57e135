"""A reviewer and an admin, and what tests do through the admin's pages."""

import csv
import io
from collections import defaultdict
from urllib.parse import urljoin

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import Group
from django.test import Client as DjangoClient
from django.test import modify_settings, override_settings

from chatapp.accounts.models import User
from tests.support.client import Client, Page, cookies_for

STATIC_FILES = "chatapp.web.compression.CompressedStaticMiddleware"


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


@pytest.fixture
def quick_passwords():
    """For tests with no server. A real hash takes a third of a second."""
    hasher = "django.contrib.auth.hashers.MD5PasswordHasher"
    with override_settings(PASSWORD_HASHERS=[hasher]):
        yield


def post(client, path, **fields):
    return Page(client.http.post(path, data=fields))


def act(client, path, action, *rows, **fields):
    """Run an action of an admin list."""
    selected = [row.pk for row in rows]
    return post(client, path, action=action, _selected_action=selected, **fields)


def said(page):
    """A page's messages, and the admin's errors."""
    found = page.html.select(".messagelist li, .errorlist li, .message, .greeting")
    return " ".join(element.text for element in found)


def rows_of(response):
    assert response.headers["Content-Type"] == "text/csv; charset=utf-8"
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


class Visitor:
    """A browser with no script and no socket: Django's client, with CSRF checked."""

    def __init__(self, cookies=(), **headers):
        self.django = DjangoClient(
            enforce_csrf_checks=True, headers={"host": "localhost", **headers}
        )
        # It is async only, and Playwright may have a loop running on this thread.
        with modify_settings(MIDDLEWARE={"remove": STATIC_FILES}):
            self.django.handler.load_middleware()
        self.django.cookies.load(dict(cookies))

    def copy(self):
        """With the cookies of this moment, as a request that is on its way has."""
        return Visitor({name: c.value for name, c in self.django.cookies.items()})

    def open(self, path):
        return Visit(self.django.get(path, follow=True))

    def submit(self, page, form="form[method=post]", *, follow=True, **changes):
        """Send the page's last such form, with what a browser would send of it."""
        element = page.html.select(form)[-1]
        data = fields_of(element) | changes
        data = {name: value for name, value in data.items() if value is not None}
        path = urljoin(page.url, element.get("action", ""))
        return Visit(self.django.post(path, data, follow=follow))

    def act(self, path, action, *rows):
        selected = [row.pk for row in rows]
        choice = {"action": action, "_selected_action": selected, "index": 0}
        return self.submit(self.open(path), **choice)


class Visit:
    def __init__(self, response):
        self.status = response.status_code
        self.was_redirected = bool(getattr(response, "redirect_chain", None))
        self.url = response.wsgi_request.get_full_path()
        self.is_download = "Content-Disposition" in response
        self.html = BeautifulSoup(response.text, "html.parser")


def fields_of(form):
    fields = defaultdict(list)
    for control in form.select("[name]:not(button, [type=submit], [disabled])"):
        if control.name == "select":
            first = [] if control.has_attr("multiple") else control.select("option")[:1]
            values = [each["value"] for each in control.select("[selected]") or first]
        elif control.name == "textarea":
            values = [control.text.removeprefix("\n")]
        elif control.get("type") in ("checkbox", "radio"):
            values = [control.get("value", "on")] if control.has_attr("checked") else []
        else:
            values = [control.get("value", "")]
        fields[control["name"]] += values
    return dict(fields)
