"""Renaming and deleting conversations."""

from django.db import transaction

from chatapp.attachments.models import Attachment
from chatapp.chat import index, turns
from chatapp.chat.ending import end_answer
from chatapp.chat.models import Conversation, SearchEntry, Status
from streaming.reasons import Reason


@transaction.atomic
def rename(conversation: Conversation, title: str) -> None:
    Conversation.objects.filter(id=conversation.id).update(title=title)
    SearchEntry.objects.filter(conversation=conversation, message=None).delete()
    index.entry(conversation, None, title).save()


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
    Attachment.objects.filter(id__in=attachment_ids, messages=None).delete()
