"""A fresh, migrated database for each test, which the test and its servers share."""

import shutil
import uuid
from contextlib import contextmanager
from unittest import mock

import pytest
from django.core.management import call_command
from django.db import connections

from chatapp.config import storage
from tests.support.services import Postgres
from tests.support.waiting import on_a_thread

on_both_databases = pytest.mark.parametrize(
    "database", ["sqlite", "postgres"], indirect=True
)
on_postgres = pytest.mark.parametrize("database", ["postgres"], indirect=True)


@contextmanager
def connected_to(url):
    """Point this process's ORM at the database, with the product's own options."""
    with mock.patch.dict("os.environ", DATABASE_URL=url):
        settings = storage.database(None, lease_seconds=3600)
    settings["OPTIONS"].pop("pool", None)
    connections.settings.update(connections.configure_settings({"default": settings}))
    connections["default"] = connections.create_connection("default")
    try:
        yield url
    finally:
        connections.close_all()


def migrate(url):
    with connected_to(url):
        call_command("migrate", verbosity=0)


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "holdfast.sqlite3"
    migrate(f"sqlite:///{path}")
    return path


@pytest.fixture(scope="session")
def postgres():
    server = Postgres().start()
    server.execute("CREATE DATABASE migrated")
    migrate(server.url("migrated"))
    yield server
    server.remove()


@pytest.fixture
def database(request, tmp_path, shared):
    """The URL. SQLite, unless the test is marked otherwise."""
    if shared:
        url = shared.database
    elif getattr(request, "param", "sqlite") == "sqlite":
        template = request.getfixturevalue("sqlite_template")
        url = f"sqlite:///{shutil.copy(template, tmp_path)}"
    else:
        server, name = request.getfixturevalue("postgres"), f"t{uuid.uuid4().hex}"
        server.execute(f"CREATE DATABASE {name} TEMPLATE migrated")
        url = server.url(name)
    with connected_to(url):
        yield url


def counting_queries(request, path):
    queries = []

    def note(execute, sql, *arguments):
        queries.append(sql)
        return execute(sql, *arguments)

    def count():
        with connections["default"].execute_wrapper(note):
            assert request(path).status_code == 200
        connections.close_all()
        return len(queries)

    return on_a_thread(count)
