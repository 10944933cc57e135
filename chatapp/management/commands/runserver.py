from argparse import REMAINDER, ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Use `serve`: only it runs the writer that answers need."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("address", nargs=REMAINDER)

    def handle(self, *args: Any, **options: Any) -> None:
        raise CommandError(self.help)
