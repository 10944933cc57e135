"""Deleting conversations and projects, and what goes with an account."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from chatapp.accounts import sessions
from chatapp.accounts.models import User
from chatapp.attachments import storing
from chatapp.attachments.models import Attachment
from chatapp.chat import files, turns
from chatapp.chat.ending import end_answer, end_turn
from chatapp.chat.models import Conversation, Message, Status
from chatapp.connections import taking_turns
from chatapp.projects.models import Project
from streaming.reasons import Reason


@transaction.atomic
def delete(conversation: Conversation) -> None:
    turns.touch(conversation.id)  # a chat is locked before its answers and calls
    # Ended first, so that their upstreams close now and no writer adds a chunk.
    running = conversation.messages.filter(status=Status.STREAMING).order_by("id")
    for answer_id in running.values_list("id", flat=True):
        end_answer(answer_id, Reason.USER_CANCEL)
    attached = Attachment.objects.filter(messages__conversation=conversation)
    files.drop_if_unused(attached.values_list("id", flat=True))
    queued = Attachment.objects.filter(queued__conversation=conversation)
    files.drop_if_unused(queued.values_list("id", flat=True))
    conversation.delete()


def delete_project(project: Project, *, with_chats: bool = False) -> None:
    """Other people's chats in it are theirs, so those always stay."""
    if with_chats:
        delete_in_turn(project.chats.filter(owner=project.owner_id))
    with transaction.atomic():
        files.drop_if_unused(project.files.values_list("id", flat=True))
        project.delete()


@transaction.atomic
def expire_one(cutoff: datetime) -> bool:
    """Delete a chat or project last used before then. False means that none is left."""
    # Locked, so that one that is written to at this moment stays.
    old = Conversation.objects.filter(active_at__lt=cutoff)
    if chat := old.select_for_update(no_key=True).order_by("active_at").first():
        delete(chat)
        return True
    in_use = Conversation.objects.filter(project=OuterRef("id"))
    idle = Project.objects.filter(~Exists(in_use), changed_at__lt=cutoff)
    if project := idle.select_for_update().first():
        delete_project(project)
        return True
    unsent = files.unused().filter(created_at__lt=cutoff)
    files.drop_if_unused(unsent.values_list("id", flat=True))
    return False


def delete_account(user: User) -> None:
    user.is_active = False
    user.save(update_fields=["is_active"])
    for project in user.projects.all():
        delete_project(project)
    delete_in_turn(user.conversations.all())
    storing.discard(user.attachments.all())
    user.delete()


def delete_in_turn(chats: QuerySet[Conversation]) -> None:
    """One at a time, so that a long history holds up nobody's answer."""
    for conversation in chats.only("id", "owner"):
        with taking_turns():
            delete(conversation)


@receiver(post_save, sender=User)
def _end_everything_if_disabled(instance: User, created: bool, **_: Any) -> None:
    if not (instance.is_active or created):
        sessions.end_all(instance.id)
        running = Message.objects.filter(status=Status.STREAMING).order_by("id")
        theirs = running.filter(conversation__owner=instance)
        for answer_id in theirs.values_list("id", flat=True):
            end_turn(answer_id, Reason.ADMIN_CANCEL)
