"""The job that asks a model for a chat's title."""

from dataclasses import replace
from typing import NamedTuple

from django.conf import settings
from django.db import transaction

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.catalog import lessons
from chatapp.catalog.offers import Offer
from chatapp.chat import titles
from chatapp.chat.models import Message
from chatapp.jobs import queue
from chatapp.jobs.models import Job
from chatapp.live.database import Database
from chatapp.spending import ledger
from chatapp.spending.models import UsageRecord
from streaming.deltas import Content, fold, text_of
from streaming.generation import Generation, Outcome
from streaming.prompt import Prompt


class _Request(NamedTuple):
    offer: Offer
    prompt: Prompt
    record: UsageRecord


async def write_title(database: Database, job: Job) -> None:
    request, title = await database.run_with_retry(_request_for, job), ""
    if request:
        said: list[Content] = []
        generation = Generation(
            request.offer.provider,
            request.prompt,
            replace(settings.TUNING, total_seconds=limits.TITLE_SECONDS),
            said.append,
            double_escaped=request.offer.is_double_escaped,
        )
        outcome = await generation.run()
        await database.run_with_retry(_count, request, outcome)
        await database.run_with_retry(
            lessons.remember, request.offer.key, titles.JOB, *generation.lessons()
        )
        title = "" if outcome.reason else titles.title_in(text_of(fold(said)))
    await database.run_with_retry(_finish, job, title)


def _request_for(job: Job) -> _Request | None:
    answers = Message.objects.select_related("conversation__owner")
    answer = answers.filter(id=job.details["answer"]).first()
    if not (answer and (offer := titles.writer_of(answer))):
        return None
    owner_id = answer.conversation.owner_id
    record = UsageRecord(user_id=owner_id, model=offer.key, is_title=True)
    return _Request(offer, titles.prompt_for(answer, offer), record)


def _count(request: _Request, outcome: Outcome) -> None:
    record = request.record
    record.user = User.objects.filter(id=record.user_id or 0).first()  # it may be gone
    ledger.add(record, request.offer.tariff, outcome)


@transaction.atomic
def _finish(job: Job, title: str) -> None:
    if queue.finish(job):
        titles.settle(job.subject, title)
