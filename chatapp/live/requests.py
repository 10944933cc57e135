"""What any caller can ask for, and the rules that a request must meet."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any
from uuid import UUID, uuid5

from django.core.exceptions import PermissionDenied

from chatapp import limits
from chatapp.accounts.models import User
from chatapp.attachments.models import Attachment
from chatapp.catalog.menu import Menu
from chatapp.catalog.models import Parameter
from chatapp.catalog.offers import Offer
from chatapp.chat.models import Conversation, Message, QueuedMessage, Role
from chatapp.chat.tree import Tree
from chatapp.chat.turns import Question, receipt_for


class Refusal(StrEnum):
    NO_MODEL = auto()
    MODEL_GONE = auto()
    EMPTY = auto()
    TOO_LONG = auto()
    FILE_GONE = auto()
    TOO_MANY_FILES = auto()
    IMAGES_REFUSED = auto()
    STILL_ANSWERING = auto()
    QUEUE_FULL = auto()
    OUT_OF_DATE = auto()
    TOOL_AWAY = auto()
    PROJECT_GONE = auto()


class RefusedError(Exception):
    """The request itself is at fault, and nothing was stored."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal = refusal


@dataclass(frozen=True, kw_only=True)
class AnswerRequest:
    """Where in a chat an answer is wanted, and to what.

    | | With `text` | With none |
    |---|---|---|
    | no `chat` | a new chat | |
    | `after` a message | Send | Continue |
    | `instead_of` a message | Edit | Retry |
    """

    request_id: UUID
    model: str = ""  # the key of an offer. With none, the usual one
    chat: Conversation | None = None
    setup: Mapping[str, Any] = field(default_factory=dict)  # of a new chat
    after: int | None = None
    instead_of: int | None = None
    text: str | None = None
    file_ids: Collection[UUID] = ()
    effort: str | None = None  # it stays with the chat. Blank means the model's own
    tools: Sequence[str] | None = None  # these stay too
    time_zone: str = "UTC"
    queued: QueuedMessage | None = None  # it leaves the queue as it is stored

    def key(self, user: User) -> UUID:
        """The same for a repeated request. An edited one is new, and is not dropped."""
        if self.queued:
            return self.queued.request_key
        place = (self.after, self.instead_of)
        asked = self.model if self.text is None else self.text
        subject = (user.id, place, asked, sorted(self.file_ids))
        return uuid5(self.request_id, repr(subject))


@dataclass(frozen=True)
class CheckedRequest:
    chat: Conversation  # not yet saved, if it is new
    parent_id: int | None
    question: Question | None
    offer: Offer


def check(
    user: User, request: AnswerRequest, *, is_for_later: bool = False
) -> CheckedRequest:
    """Raises a RefusedError for the first rule that the request breaks."""
    chat = request.chat or Conversation(owner=user, **request.setup)
    if chat.owner_id != user.id:
        raise PermissionDenied
    _take_choices(chat, request)
    parent_id = None
    if request.chat:
        anchor = _anchor(chat, request)
        is_send = request.after and request.text is not None
        if is_send and anchor.is_streaming and not is_for_later:
            raise RefusedError(Refusal.STILL_ANSWERING)
        parent_id = anchor.parent_id if request.instead_of else anchor.id
        if request.text is None:
            offer = choose_offer(user, request.model, usual=anchor.model)
            return CheckedRequest(chat, parent_id, None, offer)
    project = None if request.chat else chat.usable_project()
    if chat.project_id and not (request.chat or project):
        raise RefusedError(Refusal.PROJECT_GONE)
    offer = choose_offer(user, request.model, usual=project.model if project else "")
    return CheckedRequest(chat, parent_id, _question(user, request, offer), offer)


def choose_offer(user: User, key: str, usual: str = "") -> Offer:
    menu = Menu(user)
    if menu.default is None:
        raise RefusedError(Refusal.NO_MODEL)
    if key and key not in menu.offers:
        raise RefusedError(Refusal.MODEL_GONE)
    return menu.offers.get(key or menu.key_for(usual), menu.default)


def _take_choices(chat: Conversation, request: AnswerRequest) -> None:
    chat.time_zone = request.time_zone
    if request.tools is not None:
        chat.tools = list(request.tools)
    if request.effort is not None:
        chosen = chat.parameters | {Parameter.REASONING_EFFORT.value: request.effort}
        chat.parameters = {name: value for name, value in chosen.items() if value != ""}


def _anchor(chat: Conversation, request: AnswerRequest) -> Message:
    """The message that the request names, which need not be the chat's newest."""
    has_text = request.text is not None
    candidates = chat.messages.defer("parts")
    if request.instead_of:
        candidates = candidates.filter(role=Role.USER if has_text else Role.ASSISTANT)
    anchor = candidates.filter(id=request.instead_of or request.after or 0).first()
    if anchor is None:
        raise RefusedError(Refusal.OUT_OF_DATE)
    # An imported chat may end in a question.
    is_open = anchor.reason or anchor.role == Role.USER
    if not (request.instead_of or has_text or is_open):
        raise RefusedError(Refusal.OUT_OF_DATE)
    if not has_text and _answers_nothing(chat, anchor):
        raise RefusedError(Refusal.EMPTY)
    return anchor


def _answers_nothing(chat: Conversation, message: Message) -> bool:
    """An imported chat may start with answers, to no question."""
    if message.role == Role.USER or message.request_key:
        return False
    earlier = chat.messages.filter(id__in=Tree(chat).path_to(message.id))
    return not earlier.filter(role=Role.USER).exists()


def _question(user: User, request: AnswerRequest, offer: Offer) -> Question:
    text, files = request.text or "", _files(user, request.file_ids)
    if len(text) > limits.MESSAGE_CHARS:
        raise RefusedError(Refusal.TOO_LONG)
    if not text.strip() and not files:
        raise RefusedError(Refusal.EMPTY)
    if any(file.is_image for file in files) and not offer.takes_images:
        raise RefusedError(Refusal.IMAGES_REFUSED)
    return Question(text, files, receipt_for(user, request.request_id))


def _files(user: User, ids: Collection[UUID]) -> list[Attachment]:
    if len(set(ids)) > limits.FILES_PER_MESSAGE:
        raise RefusedError(Refusal.TOO_MANY_FILES)
    files = list(user.attachments.filter(id__in=ids))
    if len(files) < len(set(ids)):
        raise RefusedError(Refusal.FILE_GONE)
    return files
