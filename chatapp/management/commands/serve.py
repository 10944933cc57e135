from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection

from chatapp import disk
from chatapp.accounts import first_admin
from chatapp.catalog import menu, toolbox
from chatapp.config import environment
from chatapp.locks import exclusive

_EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate the database, then serve Holdfast."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", default=8000, type=int, help="default: 8000")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        if not 0 <= port < 2**16:
            raise CommandError("--port must be between 0 and 65535.")
        setup_path = self._prepare_database()

        from chatapp.asgi import application
        from chatapp.server import Server

        name = "127.0.0.1" if host in _EVERY_ADDRESS else host
        name = f"[{name}]" if ":" in name else name
        settings.ALLOWED_HOSTS.append(name)
        if host in _EVERY_ADDRESS and not settings.PUBLIC_URLS:
            self._say("Set CHAT_PUBLIC_URL to the address that other machines use.")

        server = Server(application, host, port, partial(self._greet, name, setup_path))
        server.run()
        if server.listen_failure:
            raise CommandError(f"{server.listen_failure} Try another --host or --port.")

    def _prepare_database(self) -> str | None:
        try:
            _try_postgres()
            with exclusive("migrate"):
                call_command("migrate", interactive=False, verbosity=0)
            menu.list_environment()
            self._providers = menu.in_use()
            return first_admin.setup_path()
        except (DatabaseError, OSError) as error:
            raise CommandError(_explain(error)) from None
        finally:
            connection.close()

    def _greet(self, name: str, setup_path: str | None, port: int) -> None:
        address = f"http://{name}:{port}"
        self._say(f"Holdfast is listening on {address}")
        if setup_path:
            site = next(iter(settings.PUBLIC_URLS), address)
            self._say(f"Create the first account at {site}{setup_path}")
        toolbox.warm_up()  # so that the first page has them
        if local := menu.local_among(self._providers):
            local.start()
        elif not self._providers:
            self._say('No model is set up. Sign in, and press "Connect a model".')

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()


def _explain(error: Exception) -> str:
    if disk.is_full(error):
        is_file = connection.vendor == "sqlite"
        place = connection.settings_dict["NAME"] if is_file else "PostgreSQL's data"
        return disk.complaint(place, error)
    setting = "DATABASE_URL" if environment.text("DATABASE_URL") else "CHAT_DATA_DIR"
    return f"The database is not usable: {error}\nCheck {setting}."


def _try_postgres() -> None:
    """The pool reports only that it timed out, so ask for the cause without it."""
    if connection.vendor == "postgresql":
        import psycopg

        with (
            connection.wrap_database_errors,
            psycopg.connect(**connection.get_connection_params()) as trial,
        ):
            encoding = trial.info.parameter_status("server_encoding")
        if encoding != "UTF8":
            raise DatabaseError(f"its encoding is {encoding}, and must be UTF8.")
