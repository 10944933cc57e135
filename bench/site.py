"""A server on an empty database, for a benchmark."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.checkouts import THIS, Checkout
from tests import SECRET_KEY
from tests.support.databases import connected_to
from tests.support.holdfast import Holdfast
from tests.support.services import Postgres


@contextmanager
def fresh_server(
    postgres: bool, checkout: Checkout = THIS, /, **settings: object
) -> Iterator[Holdfast]:
    """This process's ORM is on the same database meanwhile."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = f"sqlite:///{folder}/bench.sqlite3"
        if postgres:
            service = Postgres().start()
            stack.callback(service.remove)
            url = service.url("postgres")
        settings |= {"DATABASE_URL": url, "SECRET_KEY": SECRET_KEY}
        server = Holdfast(folder, settings, checkout.manage).launch()
        stack.callback(server.kill)
        server.ready()
        stack.enter_context(connected_to(url))
        yield server
