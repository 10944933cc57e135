"""Putting a message into its chat's queue, and asking it when its turn has come."""

import asyncio
from contextlib import suppress

from django.core.exceptions import PermissionDenied
from django.db import transaction

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.chat import queue, turns
from chatapp.chat.models import Message, QueuedMessage, Role
from chatapp.live.admission import Launcher, NoRoomError
from chatapp.live.database import Database
from chatapp.live.requests import AnswerRequest, Refusal, RefusedError, check
from chatapp.live.starting import lock, start_answer
from chatapp.spending.allowances import OverLimitError

OVER_LIMIT = "over_limit"  # as a queued message's `refusal`
_CHOICES = ("model", "effort", "tools", "time_zone")


def start_or_queue(runtime: Launcher, user: User, request: AnswerRequest) -> Message:
    """As `start_answer`. A message that must wait gives the answer before it."""
    is_send = request.chat and request.text is not None
    answers = Message.objects.filter(conversation=request.chat, role=Role.ASSISTANT)
    before = answers.filter(id=request.after or 0).first() if is_send else None
    if before is None:
        return start_answer(runtime, user, request)
    if request.queued:
        if not queue.last_of_turn(before).is_streaming:
            return start_answer(runtime, user, request)
        queue.move(request.queued, before)
    elif _is_queued(user, request) or queue.must_wait(before):
        _enqueue(user, request, before)
    else:
        return start_answer(runtime, user, request)
    return before


def _request_for(queued: QueuedMessage) -> AnswerRequest:
    return AnswerRequest(
        request_id=queued.request_id,
        chat=queued.conversation,
        after=queued.after_id,
        text=queued.text,
        file_ids=list(queued.attachments.values_list("id", flat=True)),
        queued=queued,
        **queued.choices,
    )


def _is_queued(user: User, request: AnswerRequest) -> bool:
    return QueuedMessage.objects.filter(request_key=request.key(user)).exists()


def _enqueue(user: User, request: AnswerRequest, before: Message) -> None:
    checked, key = check(user, request, is_for_later=True), request.key(user)
    assert checked.question
    with transaction.atomic():
        lock(user)
        if (
            _is_queued(user, request)
            or Message.objects.filter(request_key=key).exists()
        ):
            return
        turns.touch(checked.chat.id)
        if checked.chat.queued.count() >= limits.QUEUED_PER_CHAT:
            raise RefusedError(Refusal.QUEUE_FULL)
        queued = checked.chat.queued.create(
            after=queue.last_of_turn(before),
            request_id=request.request_id,
            request_key=key,
            text=checked.question.text,
            choices={name: getattr(request, name) for name in _CHOICES},
        )
        queued.attachments.add(*checked.question.attachments)


class QueueRunner:
    """Every process has one. Of two that ask the same message, one stores nothing."""

    def __init__(self, runtime: Launcher, looking: Database, asking: Database) -> None:
        self._runtime = runtime
        self._looking, self._asking = looking, asking
        self._has_news = asyncio.Event()

    def wake(self) -> None:
        self._has_news.set()

    async def run(self) -> None:
        while True:
            self._has_news.clear()
            for queued_id in await self._looking.run_with_retry(_due_ids):
                await self._asking.run_with_retry(self._ask, queued_id)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_news.wait(), limits.JOB_POLL_SECONDS)

    def _ask(self, queued_id: int) -> None:
        due = queue.due().select_related("conversation__owner")
        if not (queued := due.filter(id=queued_id).first()):
            return
        try:
            start_answer(self._runtime, queued.conversation.owner, _request_for(queued))
        except NoRoomError:
            pass  # it stays due, for the next look or another process
        except RefusedError as error:
            queue.hold(queued, error.refusal)
        except (OverLimitError, PermissionDenied):
            queue.hold(queued, OVER_LIMIT)


def _due_ids() -> list[int]:
    """The first behind each answer."""
    rows = queue.due().order_by("-id").values_list("after", "id")
    return sorted(dict(rows).values())
