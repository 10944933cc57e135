"""The words that reviewers read in place of stored codes."""

from django.utils.translation import gettext_lazy as _

from streaming import deltas
from streaming.reasons import Reason

# The chat's own notes speak to the user, and some stand for several reasons. These are
# all different, so that a filter can offer them.
REASONS = {
    Reason.USER_CANCEL: _("The user pressed Stop."),
    Reason.ADMIN_CANCEL: _("An admin stopped it."),
    Reason.LENGTH: _("It reached its length limit."),
    Reason.CONTENT_FILTER: _("The provider's content filter stopped it."),
    Reason.DEADLINE: _("The provider took too long."),
    Reason.RATE_LIMITED: _("The provider was busy, or limited the rate."),
    Reason.QUOTA_EXHAUSTED: _("The quota or credit at the provider ran out."),
    Reason.CONTEXT_OVERFLOW: _("The chat was too long for the model."),
    Reason.IMAGES_REFUSED: _("The model refused the images."),
    Reason.TOO_MANY_IMAGES: _("There were too many images for the model."),
    Reason.NO_ANSWER: _("The model ended without giving an answer."),
    Reason.INVALID_OUTPUT: _("The answer did not fit its schema."),
    Reason.TOO_MANY_ROUNDS: _("The model used tools too many times in a row."),
    Reason.OVER_BUDGET: _("The user's allowance ran out."),
    Reason.KEY_REFUSED: _("The provider refused the key."),
    Reason.MODEL_UNAVAILABLE: _("The model was not available."),
    Reason.UPSTREAM_UNREACHABLE: _("The provider could not be reached."),
    Reason.UPSTREAM_ERROR: _("The provider reported an error."),
    Reason.UPSTREAM_CLOSED: _("The connection to the provider broke."),
    Reason.INVALID_UTF8: _("The provider sent bytes that are not text."),
    Reason.OVERSIZED_RECORD: _("The provider sent a piece that was too large."),
    Reason.TRUNCATED_RECORD: _("The provider broke off in the middle of a piece."),
    Reason.SCHEMA_REJECTED: _("The provider sent data in an unknown form."),
    Reason.SEQUENCE_GAP: _("A piece of the answer was missing."),
    Reason.STORAGE_ERROR: _("The answer could not be saved."),
    Reason.SERVER_ERROR: _("Holdfast had an error of its own."),
    Reason.SERVER_SHUTDOWN: _("Holdfast was shut down meanwhile."),
    Reason.SERVER_LOST: _("Holdfast went down meanwhile."),
}

_PARTS = {
    deltas.Reasoning.kind: _("Reasoning"),
    deltas.Data.kind: _("Answer as JSON"),
    deltas.ToolCall.kind: _("Tool call"),
    deltas.Search.kind: _("Search"),
}


def describe_part(kind: str) -> str:
    return str(_PARTS.get(kind, kind))


def describe_reason(code: str) -> str:
    """A later release may have stored one that this does not know."""
    return str(REASONS.get(code, code))  # type: ignore[call-overload]
