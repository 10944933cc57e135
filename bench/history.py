"""Pages and search against a long history: python -m bench.history [--postgres]"""

import argparse
import itertools
import statistics
import time
from collections.abc import Iterator
from functools import lru_cache

from django.db import connection, transaction

from bench.paced_model import real_answers
from bench.site import fresh_server
from chatapp.accounts.models import User
from chatapp.chat import index
from chatapp.chat.entry_text import entry_text
from chatapp.chat.models import Conversation, Message, Role, SearchEntry, Status
from streaming.deltas import Text
from tests.support.client import Client, cookies_for

MESSAGES_PER_CHAT, LONG_CHAT, REPEATS = 40, 1000, 15
QUERIES = ["the", "function", "数据", "question 4242", "nowhere"]

_entry_text = lru_cache(1000)(entry_text)  # the answers come round again


def add_chats(owner: User, count: int, length: int, texts: Iterator[str]) -> str:
    """Returns the last one's address. The rows are the product's, written in bulk."""
    first_id = (
        Message.objects.order_by("id").values_list("id", flat=True).last() or 0
    ) + 1
    ids = itertools.count(first_id)
    for _ in range(count):
        chat = Conversation.objects.create(owner=owner, title=f"Chat {first_id}")
        index.add_title(chat)
        messages, entries = [], []
        for at in range(length):
            id_ = next(ids)
            text = next(texts) if at % 2 else f"This is question {id_}. What about it?"
            message = Message(
                id=id_,
                conversation=chat,
                parent_id=id_ - 1 if at else None,
                role=Role.ASSISTANT if at % 2 else Role.USER,
                status=Status.COMPLETE,
                parts=[{"kind": "text", "text": text}],
            )
            messages.append(message)
            indexed = _entry_text(owner.id, (Text(text),), bool(at % 2))._asdict()
            entries.append(SearchEntry(conversation=chat, message=message, **indexed))
        Message.objects.bulk_create(messages)
        SearchEntry.objects.bulk_create(entries)
    return chat.get_absolute_url()


def milliseconds(user: Client, path: str) -> float:
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        user.http.get(path).raise_for_status()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def measure(chats: int, postgres: bool) -> dict[str, float]:
    with fresh_server(postgres, CHAT_LOCAL_MODEL="off") as server:
        user, texts = (
            Client(server.url, cookies_for("alice")),
            itertools.cycle(real_answers()),
        )
        with transaction.atomic():
            usual = add_chats(User.objects.get(), chats, MESSAGES_PER_CHAT, texts)
            long = add_chats(User.objects.get(), 1, LONG_CHAT, texts)
        if postgres:  # as autovacuum would have done by then
            connection.cursor().execute("VACUUM ANALYZE")
        paths = {"A chat": usual, f"A chat of {LONG_CHAT} messages": long}
        paths |= {f"Search for {query}": f"/search/?q={query}" for query in QUERIES}
        return {name: milliseconds(user, path) for name, path in paths.items()}


def compare(
    sizes: tuple[int, int], small: dict[str, float], large: dict[str, float]
) -> None:
    print(f"{'':32}{sizes[0]:10,}{sizes[1]:10,}{'ratio':>7}")
    for name, before in small.items():
        after = large[name]
        print(f"{name:32}{before:7.0f} ms{after:7.0f} ms{after / before:7.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    postgres = parser.parse_args().postgres
    # The same answers come round again, and splitting them is not what is measured.
    small, large = measure(500, postgres), measure(5000, postgres)
    compare((20_000, 200_000), small, large)


if __name__ == "__main__":
    main()
