"""The queue and the dashboard on a long history: python -m bench.review [--postgres]

Fifty users' answers are spread over a year or, with --days, over fewer days.
"""

import argparse
import random
import time
from datetime import datetime, timedelta
from decimal import Decimal

from django.db import connection, transaction
from django.db.models import OuterRef
from django.utils import timezone

from bench.history import compare, milliseconds
from bench.site import fresh_server
from chatapp.accounts.models import User
from chatapp.chat.models import Case, Conversation, Message, Report
from chatapp.spending.models import UsageRecord
from tests.support.client import Client
from tests.support.staff import reviewer_cookies

USERS, ANSWERS_PER_CHAT, CHATS_PER_BATCH = 50, 10, 500
MODELS = ["openai:small", "openai:large", "anthropic:medium", "openrouter:coder"]
OUTCOMES = {
    ("complete", ""): 90,
    ("stopped", "user_cancel"): 6,
    ("interrupted", "length"): 2,
    ("interrupted", "upstream_error"): 1,
    ("interrupted", "deadline"): 1,
}
TEXT = [{"kind": "text", "text": "An answer of a usual length. " * 40}]
REVIEW = "/admin/review/"

Row = Message | UsageRecord | Case | Report


def add_history(messages: int, days: int) -> None:
    """The rows are the product's, written in bulk, and without a search index."""
    chance = random.Random(1)
    users = User.objects.bulk_create(User(username=f"user{n}") for n in range(USERS))
    count = messages // 2 // ANSWERS_PER_CHAT
    for first in range(0, count, CHATS_PER_BATCH):
        numbers = range(first, min(count, first + CHATS_PER_BATCH))
        chats = [
            Conversation(owner=chance.choice(users), title=f"{n}") for n in numbers
        ]
        rows: list[Row] = []
        for number, chat in zip(numbers, chats, strict=True):
            at = timezone.now() - timedelta(days=days * (1 - number / count))
            for turn in range(ANSWERS_PER_CHAT):
                id_ = 2 * (number * ANSWERS_PER_CHAT + turn + 1)
                rows += _exchange(chance, chat, id_, id_ - 2 if turn else None, at)
        with transaction.atomic():
            Conversation.objects.bulk_create(chats)
            for kind in (Message, UsageRecord, Case, Report):
                kind.objects.bulk_create(r for r in rows if isinstance(r, kind))  # type: ignore[misc]
    # created_at is set on saving, so it takes a second step to move the rated back.
    started = UsageRecord.objects.filter(answer_id=OuterRef("id")).values("started_at")
    Message.objects.filter(rating__gt="").update(created_at=started)


def _exchange(
    chance: random.Random,
    chat: Conversation,
    id_: int,
    parent: int | None,
    at: datetime,
) -> list[Row]:
    [(status, reason)] = chance.choices(list(OUTCOMES), list(OUTCOMES.values()))
    facts = {"model": chance.choice(MODELS), "status": status, "reason": reason}
    [rating] = chance.choices(["", "good", "bad"], [95, 4, 1])
    tokens = chance.randrange(100, 8000), chance.randrange(20, 1500)
    rows: list[Row] = [
        Message(
            id=id_ - 1,
            conversation=chat,
            parent_id=parent,
            role="user",
            status="complete",
        ),
        Message(
            id=id_,
            conversation=chat,
            parent_id=id_ - 1,
            role="assistant",
            parts=TEXT,
            rating=rating,
            **facts,
        ),
        UsageRecord(
            user_id=chat.owner_id,
            answer_id=id_,
            started_at=at,
            ended_at=at,
            first_token_ms=round(chance.lognormvariate(6.5, 0.9)),
            input_tokens=tokens[0],
            output_tokens=tokens[1],
            is_estimated=bool(reason),
            cost=Decimal(3 * tokens[0] + 15 * tokens[1]) / 10**6,
            **facts,
        ),
    ]
    is_reported = chance.random() < 0.005
    if reason or is_reported:
        report = {"reported_at": at if is_reported else None}
        where = {"conversation_id": chat.id, "owner_id": chat.owner_id}
        rows.append(Case(answer_id=id_, opened_at=at, **where, **facts, **report))
    if is_reported:
        rows.append(Report(case_id=id_, note="This is wrong.", created_at=at))
    return rows


def measure(messages: int, days: int, postgres: bool) -> dict[str, float]:
    with fresh_server(postgres, CHAT_LOCAL_MODEL="off") as server:
        add_history(messages, days)
        if postgres:  # as autovacuum would have done by then
            connection.cursor().execute("VACUUM ANALYZE")
        reviewer = Client(server.url, reviewer_cookies())
        year = f"since={timezone.now().date() - timedelta(days=365)}"
        paths = {
            "Queue": "",
            "Queue, by reason and user": "?reason=deadline&user=7",
            "Queue, reports": "?kind=reported",
            "Dashboard, 30 days": "dashboard/",
            "Dashboard, a year": f"dashboard/?{year}",
        }
        figures = {}
        for name, path in paths.items():
            started = time.perf_counter()
            reviewer.http.get(REVIEW + path).raise_for_status()
            first = (time.perf_counter() - started) * 1000
            figures[name] = milliseconds(reviewer, REVIEW + path)
            if "dashboard" in path:
                figures[f"{name}, first view"] = first
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--days", type=int, default=365)
    options = parser.parse_args()
    sizes = 100_000, 1_000_000
    compare(sizes, *(measure(size, options.days, options.postgres) for size in sizes))


if __name__ == "__main__":
    main()
