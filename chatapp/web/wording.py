"""The sentences that both the server and the page's script can show."""

from __future__ import annotations

from typing import TYPE_CHECKING

from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from chatapp import limits
from chatapp.live.requests import Refusal
from streaming.limits import MIB
from streaming.reasons import Reason
from streaming.remedies import Remedy

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_UNREADABLE = _("The model sent something unreadable, so this answer is incomplete.")

_UNKNOWN_REASON = _("This answer is incomplete.")

NOTES: dict[str, StrOrPromise] = {
    Reason.USER_CANCEL: _("You stopped this answer."),
    Reason.ADMIN_CANCEL: _("An admin stopped this answer."),
    Reason.LENGTH: _("This answer reached its length limit, so it is incomplete."),
    Reason.CONTENT_FILTER: _("The provider's content filter stopped this answer."),
    Reason.DEADLINE: _("The model took too long, so this answer is incomplete."),
    Reason.RATE_LIMITED: _("The model is busy. Try again in a moment."),
    Reason.QUOTA_EXHAUSTED: _(
        "The model is busy until its quota is renewed. "
        "An admin can check the provider's account."
    ),
    Reason.CONTEXT_OVERFLOW: _(
        "This is too long for the model. Send less at once, or try another model."
    ),
    Reason.IMAGES_REFUSED: _(
        "This model does not take images. Choose another, or ask without them."
    ),
    Reason.TOO_MANY_IMAGES: _("This model takes fewer images at once."),
    Reason.NO_ANSWER: _("The model ended without giving an answer."),
    Reason.INVALID_OUTPUT: _("This answer does not fit the schema."),
    Reason.TOO_MANY_ROUNDS: format_lazy(
        _("The model has used tools {} times in a row, so this call was not run."),
        limits.TOOL_ROUNDS,
    ),
    Reason.OVER_BUDGET: _("Your allowance ran out, so the model was not asked again."),
    Reason.KEY_REFUSED: _("The provider refused the API key. An admin can check it."),
    Reason.MODEL_UNAVAILABLE: _(
        "This model is not available. An admin can check its name and address."
    ),
    Reason.UPSTREAM_UNREACHABLE: _("The model's server could not be reached."),
    Reason.UPSTREAM_ERROR: _(
        "The model reported an error, so this answer is incomplete."
    ),
    Reason.UPSTREAM_CLOSED: _("The connection to the model broke before it finished."),
    Reason.INVALID_UTF8: _UNREADABLE,
    Reason.OVERSIZED_RECORD: _UNREADABLE,
    Reason.TRUNCATED_RECORD: _("The connection to the model broke before it finished."),
    Reason.SCHEMA_REJECTED: _UNREADABLE,
    Reason.SEQUENCE_GAP: _UNREADABLE,
    Reason.STORAGE_ERROR: _(
        "The rest of this answer could not be saved, so it ends here."
    ),
    Reason.SERVER_ERROR: _("Something went wrong here, so this answer is incomplete."),
    Reason.SERVER_SHUTDOWN: _("The server was shut down before this answer finished."),
    Reason.SERVER_LOST: _("The server went down before this answer finished."),
}

# For the readers of a link, who are not the "you" of those.
SHARED_NOTES = NOTES | {
    Reason.USER_CANCEL: _("This answer was stopped."),
    Reason.OVER_BUDGET: _UNKNOWN_REASON,
}
LINK_GONE = _("This link does not work. It may have been revoked, or its chat deleted.")

# What an answer says that it was given without.
OMISSIONS: dict[str, StrOrPromise] = {
    Remedy.NO_OLD_IMAGES: _("Earlier images were left out for this model."),
    Remedy.NO_TOOLS: _("This model did not take the tools, so it answered without."),
    Remedy.NO_UNION_TOOLS: _(
        "A tool was left out, since this model does not take its kind of arguments."
    ),
    Remedy.REFUSED_TOOLS: _(
        "A tool was left out, since this model does not take its kind of arguments."
    ),
    Remedy.ABSENT_TOOLS: _(
        "Some of this chat's tools were not available, so the model went without them."
    ),
    Remedy.NO_SEARCH: _("This model could not search the web, so it answered without."),
    Remedy.FAILED_SEARCH: _("A search failed."),
    Remedy.EMPTY_SEARCH: _("A search found nothing."),
    Remedy.LOST_PICTURE: _("The model sent a picture that could not be read or kept."),
    Remedy.SURPLUS_SOURCES: _("The model named more sources than can be kept."),
    Remedy.NO_SCHEMA: _("The schema was given to this model in words only."),
    Remedy.NO_PARAMETERS: _("This chat's effort and parameters were left out."),
    Remedy.NO_BLOCKED_QUESTIONS: _(
        "A question that the provider's filter had blocked was left out."
    ),
    Remedy.SHORT_RESULTS: _("Results of tools were cut short, to fit into the model."),
    Remedy.NO_EXTRAS: _(
        "The model refused the request, so its optional fields were left out."
    ),
    Remedy.NO_SUMMARY: _("The request for a summary of its reasoning was left out."),
    Remedy.NO_USAGE: _("The request for a count of tokens was left out."),
    Remedy.NO_THOUGHTS: _("The model's earlier reasoning was left out."),
}

EFFORTS: dict[str, StrOrPromise] = {
    "": _("Default effort"),
    "none": _("No reasoning"),
    "minimal": _("Minimal effort"),
    "low": _("Low effort"),
    "medium": _("Medium effort"),
    "high": _("High effort"),
    "xhigh": _("Extra high effort"),
    "max": _("Maximum effort"),
}

UNPRICED = _("unpriced")

NO_ROOM = _("The server cannot take another answer right now. Try again in a moment.")
OUT_OF_DATE = _("This page is out of date. Reload it, and try again.")
TOO_LONG = format_lazy(
    _("This message is too long: the limit is {:,} characters. Send it in parts."),
    limits.MESSAGE_CHARS,
)
FILE_TOO_LARGE = format_lazy(
    _("This file is too large: the limit is {} MB."), limits.FILE_BYTES // MIB
)
TOO_MANY_FILES = format_lazy(
    _("A message can have up to {} files."), limits.FILES_PER_MESSAGE
)

REFUSALS = {
    Refusal.NO_MODEL: _("No model is available yet."),
    Refusal.MODEL_GONE: _("That model is no longer available. Choose another one."),
    Refusal.EMPTY: _("Type a message first."),
    Refusal.TOO_LONG: TOO_LONG,
    Refusal.FILE_GONE: _("A file is no longer here. Remove it, and attach it again."),
    Refusal.TOO_MANY_FILES: TOO_MANY_FILES,
    Refusal.IMAGES_REFUSED: NOTES[Reason.IMAGES_REFUSED],
    Refusal.STILL_ANSWERING: _("Wait for this answer to finish, or stop it."),
    Refusal.QUEUE_FULL: format_lazy(
        _("Up to {} messages can wait in a chat."), limits.QUEUED_PER_CHAT
    ),
    Refusal.OUT_OF_DATE: OUT_OF_DATE,
    Refusal.PROJECT_GONE: _("This project is no longer available."),
    Refusal.TOOL_AWAY: _(
        "This tool cannot be reached just now. Try again in a moment."
    ),
}

SCRIPT = {
    "unknownReason": _UNKNOWN_REASON,
    "outOfDate": OUT_OF_DATE,
    "hadArrived": _(
        "Your message had arrived after all. What you changed since has not been sent."
    ),
    "tooLong": TOO_LONG,
    "fileTooLarge": FILE_TOO_LARGE,
    "tooManyFiles": TOO_MANY_FILES,
    "notCopied": _("The browser would not copy. Select the text, and copy it."),
    "remove": _("Remove %s"),
    "share": _("{} of the context"),
    "tooMuch": _("{} of the context, so the model gets parts of it"),
    "waiting": _("Waiting for the model"),
    "seconds": _("%s s"),
    "reconnecting": _("Reconnecting…"),
    "lost": _("Still trying to reconnect. Everything shown here is saved."),
    "unreadable": _(
        "The updates for this answer cannot be read. It is saved: reload to see it."
    ),
    "signedOut": _("You have been signed out. Reload the page to sign in."),
    "gone": _("This chat no longer exists."),
    "projectGone": REFUSALS[Refusal.PROJECT_GONE],
    "offline": _("The server could not be reached. Try again."),
    "failed": _("The server could not do that just now. Try again."),
}


def note_on(reason: str) -> str:
    """Why an answer is incomplete. A later release may have reasons of its own."""
    return str(NOTES.get(reason, _UNKNOWN_REASON)) if reason else ""
