from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.api_keys import keys
from streaming.text import storable


class Command(BaseCommand):
    help = "Make a key to the API for one user, and print it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", required=True, help="the username")
        parser.add_argument("--name", default="Made by an admin", help="of the key")

    def handle(self, *args: Any, user: str, name: str, **options: Any) -> None:
        if not (owner := User.objects.filter(username=user).first()):
            raise CommandError(f"There is no user named {user}.")
        if not 0 < len(name.strip()) <= limits.API_KEY_NAME_CHARS:
            raise CommandError(
                f"A name has 1 to {limits.API_KEY_NAME_CHARS} characters."
            )
        try:
            secret = keys.create(owner, storable(name.strip()))
        except keys.KeyRefusedError as error:
            raise CommandError(error) from None
        self.stdout.write(f"This key is shown only once: {secret}")
