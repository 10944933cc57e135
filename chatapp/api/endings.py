"""How an answer stands, and what a program is told if it was cut short."""

import re
from typing import NamedTuple

from django.utils import translation

from chatapp import limits
from chatapp.api.errors import ApiError
from chatapp.api.pictures import with_pictures
from chatapp.chat.log import UnreadableError
from chatapp.chat.models import Message, Status
from chatapp.spending.models import UsageRecord
from chatapp.web.wording import note_on
from streaming.deltas import Content
from streaming.events import Usage
from streaming.reasons import Reason

# The protocols have words of their own for these, so they are no errors.
_INCOMPLETE = (Reason.LENGTH, Reason.CONTENT_FILTER)

# Any other is a 502, with its reason as its code.
_ERRORS: dict[str, tuple[int, str]] = {
    Reason.USER_CANCEL: (409, "cancelled"),
    Reason.ADMIN_CANCEL: (409, "cancelled"),
    Reason.CONTEXT_OVERFLOW: (400, "context_length_exceeded"),
    Reason.IMAGES_REFUSED: (400, Reason.IMAGES_REFUSED),
    Reason.TOO_MANY_IMAGES: (400, Reason.TOO_MANY_IMAGES),
    Reason.RATE_LIMITED: (429, "rate_limit_exceeded"),
    Reason.QUOTA_EXHAUSTED: (429, "insufficient_quota"),
    Reason.DEADLINE: (504, Reason.DEADLINE),
    Reason.STORAGE_ERROR: (500, Reason.STORAGE_ERROR),
    Reason.SERVER_ERROR: (500, Reason.SERVER_ERROR),
    Reason.SERVER_SHUTDOWN: (503, Reason.SERVER_SHUTDOWN),
    Reason.SERVER_LOST: (503, Reason.SERVER_LOST),
}
_BAD_REQUEST = ("HTTP 400", "HTTP 422")
_PARAMETER = re.compile(
    r"\b(temperature|top_p|max_\w*tokens|reasoning.effort|verbosity|stop|seed"
    r"|\w+_penalty|logit_bias|response_format|tool_choice|parallel_tool_calls|tools)\b"
)


class Standing(NamedTuple):
    status: str
    reason: str
    content: list[Content]
    usage: Usage
    error: ApiError | None


def standing_of(answer_id: int) -> Standing:
    answer = Message.objects.filter(id=answer_id).first()
    if answer is None:
        raise UnreadableError("deleted")
    usage = UsageRecord.objects.get(answer_id=answer_id).tokens
    is_cut = answer.reason and answer.reason not in _INCOMPLETE
    error = _error(answer) if is_cut else None
    content = with_pictures(answer.content)
    return Standing(answer.status, answer.reason, content, usage, error)


def _error(answer: Message) -> ApiError:
    """It never quotes the provider, whose words are for admins."""
    reason = answer.reason
    if reason == Reason.UPSTREAM_ERROR and answer.detail.startswith(_BAD_REQUEST):
        error = _refused_by_provider(answer.detail)
    else:
        status, code = _ERRORS.get(reason, (502, reason))
        with translation.override("en"):
            error = ApiError(status, str(code), str(note_on(reason)))
    if reason == Reason.RATE_LIMITED:
        error.retry_after = limits.API_RETRY_SECONDS
    if answer.status != Status.STOPPED:
        error.message += f" An admin can find it as {answer.reference}."
    return error


def _refused_by_provider(detail: str) -> ApiError:
    message, param = "The provider refused the request.", None
    if named := _PARAMETER.search(detail):
        param = named[1][:40]
        message = f"The provider refused the request, and named '{param}'."
    return ApiError(400, "upstream_refused", message, param)
