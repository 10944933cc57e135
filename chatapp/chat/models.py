import uuid
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chatapp import limits
from chatapp.attachments.models import Attachment
from chatapp.projects.models import Project
from streaming import codec, deltas
from streaming.structured.parsing import unfenced


def reference(answer_id: int) -> str:
    """What a user quotes to an admin. It finds the answer in review and in the logs."""
    return f"HF-{answer_id}"


class Role(models.TextChoices):
    USER = "user"
    ASSISTANT = "assistant"


class Status(models.TextChoices):
    """An answer leaves STREAMING once and for all, through `ending.end_answer`."""

    STREAMING = "streaming", _("Running")
    COMPLETE = "complete", _("Complete")
    STOPPED = "stopped", _("Stopped")
    INTERRUPTED = "interrupted", _("Interrupted")


class Origin(models.TextChoices):
    PAGE = "page"  # an imported chat goes on there too
    API = "api"  # one request and its answer, which only review shows


class Rating(models.TextChoices):
    GOOD = "good", _("Good answer")
    BAD = "bad", _("Bad answer")


class CaseState(models.TextChoices):
    OPEN = "open", _("Open")
    RESOLVED = "resolved", _("Resolved")
    DISMISSED = "dismissed", _("Dismissed")


class CallState(models.TextChoices):
    AWAITING = "awaiting", _("Needs your approval")
    APPROVED = "approved", _("About to run")
    RUNNING = "running", _("Running")
    DONE = "done", _("Result")
    DENIED = "denied", _("You did not allow this call.")
    SKIPPED = "skipped", _("This call was not run.")
    CANCELLED = "cancelled", _("Cancelled while it ran. It may have taken effect.")
    UNKNOWN = (
        "unknown",
        _("Outcome unknown. It may have taken effect, and will not run again."),
    )


class ConversationQuerySet(models.QuerySet["Conversation"]):
    def of_the_page(self) -> "ConversationQuerySet":
        return self.filter(origin=Origin.PAGE)


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        related_name="conversations",
        db_index=False,
    )
    origin = models.CharField(max_length=8, choices=Origin, default=Origin.PAGE)
    # It counts only while it is open to the owner: see `usable_project`.
    project = models.ForeignKey(Project, models.SET_NULL, "chats", null=True)
    title = models.CharField(max_length=limits.TITLE_CHARS)
    is_titled = models.BooleanField(default=True)  # or a model may yet write one
    time_zone = models.CharField(max_length=64, default="UTC")  # of its latest request
    instructions = models.TextField(blank=True)
    schema = models.TextField(blank=True)  # with one, answers are JSON
    tools = models.JSONField(default=list)  # the switches that are on, or tools' names
    allowed_tools = models.JSONField(default=list)  # those that no longer ask first
    parameters = models.JSONField(default=dict)  # each goes to the models that allow it
    # The version that its address opens, until anything new is asked.
    kept_answer = models.BigIntegerField(null=True)
    pinned = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    active_at = models.DateTimeField(auto_now_add=True)

    objects = ConversationQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["owner", "origin", "-pinned", "-active_at"], name="listed"
            ),
            models.Index(fields=["active_at"], name="by_activity"),
        ]

    def __str__(self) -> str:
        return f"Conversation {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("chat", args=[self.id])

    def usable_project(self) -> Project | None:
        if self.project_id is None:
            return None
        return Project.objects.open_to(self.owner_id).filter(id=self.project_id).first()


class Message(models.Model):
    """A node in a conversation's tree. An assistant's is one upstream generation.

    An answer whose parent is an answer too continues it, if that one was cut
    short, and is otherwise the round that follows its tool calls.
    """

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="messages"
    )
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    role = models.CharField(max_length=16, choices=Role)
    # Empty while it streams: until the end, the content is in the chunks.
    parts = models.JSONField(default=list)
    attachments = models.ManyToManyField(Attachment, related_name="messages")
    status = models.CharField(max_length=16, choices=Status)
    created_at = models.DateTimeField(auto_now_add=True)

    request_key = models.UUIDField(null=True, unique=True)  # of the request for it

    # Only answers use the rest.
    model = models.TextField(blank=True)  # the key of an offer
    cursor = models.PositiveIntegerField(default=0)
    lease_expires_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    reason = models.CharField(max_length=32, blank=True)
    detail = models.TextField(blank=True)  # the provider's own words, for admins
    rating = models.CharField(max_length=8, choices=Rating, blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["status", "conversation"],
                condition=Q(status="streaming"),
                name="streaming_in_chat",
            ),
            models.Index(
                fields=["created_at", "model", "rating"],
                condition=Q(rating__gt=""),
                name="rated",
            ),
        ]
        constraints = [
            models.CheckConstraint(
                name="incomplete_has_a_reason",
                condition=Q(status__in=["streaming", "complete"], reason="")
                | (Q(status__in=["stopped", "interrupted"]) & ~Q(reason="")),
            )
        ]

    def __str__(self) -> str:
        return f"Message {self.id}"

    def get_absolute_url(self) -> str:
        """The newest branch through this message, scrolled to it."""
        chat = reverse("chat", args=[self.conversation_id])
        return f"{chat}?at={self.id}#message-{self.id}"

    @property
    def reference(self) -> str:
        return reference(self.id)

    @property
    def model_name(self) -> str:
        return self.model.partition(":")[2]

    @property
    def is_continuation(self) -> bool:
        return bool(self.parent and self.parent.reason and self.role == Role.ASSISTANT)

    @property
    def is_streaming(self) -> bool:
        return self.status == Status.STREAMING

    @property
    def content(self) -> list[deltas.Content]:
        """What it holds at its cursor. Chunks never change, so that is a snapshot."""
        if self.is_streaming:
            return deltas.fold(self.log)
        return [codec.decode(part) for part in self.parts]

    @property
    def log(self) -> list[deltas.Content]:
        """A running answer's chunks, up to its cursor."""
        chunks = self.chunks.filter(sequence__lte=self.cursor).order_by("sequence")
        return [codec.decode(delta) for delta in chunks.values_list("delta", flat=True)]

    @property
    def result(self) -> str | None:
        """Its JSON. An answer whose JSON failed its schema is not complete."""
        kinds = {part.get("kind") for part in self.parts}
        is_data = deltas.Data.kind in kinds and deltas.ToolCall.kind not in kinds
        return (
            unfenced(self.text) if is_data and self.status == Status.COMPLETE else None
        )

    @property
    def text(self) -> str:
        return deltas.text_of(self.content)


class QueuedMessage(models.Model):
    """A question that was sent while an answer ran. `queue.py` has the rules."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, "queued")
    after = models.ForeignKey(Message, models.CASCADE, "+")  # the answer it waits for
    request_id = models.UUIDField()
    request_key = models.UUIDField(unique=True)  # which its answer takes over
    text = models.TextField()
    attachments = models.ManyToManyField(Attachment, related_name="queued")
    choices = models.JSONField(default=dict)  # the model, effort, tools and time zone
    refusal = models.CharField(max_length=32, blank=True)  # when its turn came

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Queued message {self.id}"

    @property
    def waits_for_user(self) -> bool:
        return bool(self.refusal or self.after.reason)


class Chunk(models.Model):
    """One delta of model text, never HTML. Sequences count from 1, with no gaps."""

    pk = models.CompositePrimaryKey("message_id", "sequence")
    message = models.ForeignKey(
        Message, models.CASCADE, related_name="chunks", db_index=False
    )
    sequence = models.PositiveIntegerField()
    delta = models.JSONField()

    def __str__(self) -> str:
        return f"Chunk {self.sequence} of message {self.message_id}"


class Call(models.Model):
    """What became of a complete answer's tool call. `calls.py` has the rules."""

    answer = models.ForeignKey(Message, models.CASCADE, "calls", db_index=False)
    number = models.PositiveSmallIntegerField()  # among the answer's calls
    runner = models.ForeignKey(Message, models.SET_NULL, "+", null=True)
    state = models.CharField(max_length=16, choices=CallState)
    result = models.TextField(blank=True)
    is_error = models.BooleanField(default=False)
    quotes = models.JSONField(default=list)  # which passages of files the result holds
    sources = models.JSONField(default=list)  # [number, url, title] for each web page

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint("answer", "number", name="one_row_a_call")
        ]

    def __str__(self) -> str:
        return f"Call {self.number} of message {self.answer_id}"

    @property
    def found(self) -> list[deltas.Source]:
        return [deltas.Source(*source) for source in self.sources]

    @cached_property
    def part(self) -> deltas.ToolCall:
        made = [p for p in self.answer.content if isinstance(p, deltas.ToolCall)]
        return made[self.number]


class Case(models.Model):
    """An answer in the review queue, because it is incomplete or was reported."""

    answer = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    state = models.CharField(max_length=16, choices=CaseState, default=CaseState.OPEN)
    opened_at = models.DateTimeField(default=timezone.now, db_index=True)
    reported_at = models.DateTimeField(null=True)  # of its newest report

    # Copied from the answer, so that no filter has to read the messages.
    conversation = models.ForeignKey(Conversation, models.CASCADE, "cases")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "+")
    model = models.TextField(db_index=True)
    status = models.CharField(max_length=16, choices=Status)
    reason = models.CharField(max_length=32, blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "opened_at"], name="queue")]

    def __str__(self) -> str:
        return reference(self.answer_id)


class Report(models.Model):
    """What a user says is wrong with an answer. A later report never replaces it."""

    case = models.ForeignKey(Case, models.CASCADE, "reports")
    note = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Report {self.id}"


class SearchEntry(models.Model):
    """The terms of a finished message or, with no message, of a chat's title.

    A migration gives each database its own full-text index on `terms`.
    """

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+")
    message = models.OneToOneField(Message, models.CASCADE, null=True)
    terms = models.TextField()  # blank while a long message waits to be indexed
    # An answer's words without their markup, or null if that changes nothing.
    shown = models.TextField(null=True)  # noqa: DJ001

    class Meta:
        indexes = [
            models.Index(
                fields=["terms"], condition=Q(terms=""), name="waiting_entries"
            )
        ]

    def __str__(self) -> str:
        return f"Search entry {self.id}"


class Rendering(models.Model):
    """A finished answer's HTML. It is only a cache, and may be deleted at any time."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True)
    version = models.TextField()
    parts = models.JSONField()  # [kind, html, facts] for each

    def __str__(self) -> str:
        return f"Rendering of message {self.message_id}"
