import uuid

from django.db import models

from chatapp.api.asked import Entry
from chatapp.chat.models import Message


class Protocol(models.TextChoices):
    """Each value is what an id starts with."""

    CHAT = "chatcmpl-"
    RESPONSES = "resp_"


class ApiRequest(models.Model):
    """What a program asked. It lasts as long as its answer's chat."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    answer = models.OneToOneField(Message, models.CASCADE, related_name="api_request")
    protocol = models.CharField(max_length=16, choices=Protocol)
    created_at = models.DateTimeField(auto_now_add=True)
    body_digest = models.CharField(max_length=64)  # tells a repeat from another request
    talk_digest = models.CharField(max_length=64, db_index=True)  # see `history.py`
    echo = models.JSONField()  # fields that each reply repeats
    instructions = models.TextField(blank=True)
    # With those of any previous response, so that each can be deleted by itself.
    stored_entries = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.public_id

    @property
    def public_id(self) -> str:
        return f"{self.protocol}{self.id.hex}"

    @property
    def entries(self) -> list[Entry]:
        return [Entry.from_stored(stored) for stored in self.stored_entries]
