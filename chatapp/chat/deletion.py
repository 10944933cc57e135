"""Deleting conversations, and what goes with an account."""

import time
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from chatapp.accounts import sessions
from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.chat import turns
from chatapp.chat.ending import end_answer, end_turn
from chatapp.chat.models import Conversation, Message, Status
from streaming.reasons import Reason


@transaction.atomic
def delete(conversation: Conversation) -> None:
    turns.touch(conversation.id)  # a chat is locked before its answers and calls
    # Ended first, so that their upstreams close now and no writer adds a chunk.
    running = conversation.messages.filter(status=Status.STREAMING).order_by("id")
    for answer_id in running.values_list("id", flat=True):
        end_answer(answer_id, Reason.USER_CANCEL)
    attached = Attachment.objects.filter(messages__conversation=conversation)
    attachment_ids = list(attached.values_list("id", flat=True))
    conversation.delete()
    _unsent_files().filter(id__in=attachment_ids).delete()


@transaction.atomic
def expire_one(cutoff: datetime) -> bool:
    """Delete a chat last used before then. False means that nothing so old is left."""
    old = Conversation.objects.filter(active_at__lt=cutoff)
    # Locked, so that a chat that is written to at this moment stays.
    if chat := old.select_for_update(no_key=True).order_by("active_at").first():
        delete(chat)
        return True
    _unsent_files().filter(created_at__lt=cutoff).delete()
    return False


def _unsent_files() -> QuerySet[Attachment]:
    """Django loads what it deletes, and would read their text under the write lock."""
    return Attachment.objects.defer("text").filter(messages=None)


def delete_account(user: User) -> None:
    """A chat at a time, so that a long history holds up nobody's answer."""
    user.is_active = False
    user.save(update_fields=["is_active"])
    for conversation in user.conversations.only("id", "owner"):
        started = time.monotonic()
        delete(conversation)
        time.sleep(time.monotonic() - started)  # SQLite's waiters only poll its lock
    user.delete()


@receiver(post_save, sender=User)
def _end_everything_if_disabled(instance: User, created: bool, **_: Any) -> None:
    if not (instance.is_active or created):
        sessions.end_all(instance.id)
        running = Message.objects.filter(status=Status.STREAMING).order_by("id")
        theirs = running.filter(conversation__owner=instance)
        for answer_id in theirs.values_list("id", flat=True):
            end_turn(answer_id, Reason.ADMIN_CANCEL)
