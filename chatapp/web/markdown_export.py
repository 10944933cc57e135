"""One branch of a chat as a Markdown document, in the reader's language."""

import re
from collections.abc import Iterable, Iterator

from django.utils import formats, timezone
from django.utils.translation import gettext as _

from chatapp.chat import long_texts
from chatapp.chat.models import Call, CallState, Conversation, Message, Role, Status
from chatapp.chat.turn_text import source_list
from chatapp.web import wording
from chatapp.web.given import GivenFiles
from chatapp.web.stored_wording import translate_problem, translate_result
from streaming.deltas import Data, Problem, Search, Text, ToolCall, fold, sources_of
from streaming.fences import code_block, code_span, with_fence_closed
from streaming.structured.parsing import unfenced
from streaming.turn import with_source_numbers

_ONLY_A_FENCE = re.compile(r"\s*+(`{3,}\w*)?[\s`]*")


def as_markdown(chat: Conversation, branch: Iterable[Message]) -> Iterator[str]:
    """A block at a time, since one long string would hold the interpreter's lock."""
    yield f"# {chat.title}"
    continues_json = False
    for message in branch:
        continues_json &= message.role == Role.ASSISTANT
        content = _content(message, chat.owner_id, continues_json)
        blocks = [_heading(message), *content, *_notes(message)]
        yield from (f"\n\n{block}" for block in blocks if block)
        is_json = continues_json or Data in map(type, message.content)
        continues_json = is_json and bool(message.reason)
    yield "\n"


def _heading(message: Message) -> str:
    speaker = _("You") if message.role == Role.USER else message.model_name
    time = formats.date_format(timezone.localtime(message.created_at), "Y-m-d H:i")
    return f"## {speaker} · {time}"


def _content(message: Message, owner_id: int, continues_json: bool) -> Iterator[str]:
    calls = iter(message.calls.all())
    # Folded again, so that reasoning leaves no gap in the text around it.
    kept = Text | Data | ToolCall | Search | Problem
    content = with_source_numbers(message.content)
    for part in fold(part for part in content if isinstance(part, kept)):
        if isinstance(part, ToolCall):
            yield "**" + _("Tool call: %s") % code_span(part.name) + "**"
            yield code_block(part.text.strip() or "{}", "json")
            yield from _outcome(next(calls, None))
        elif isinstance(part, Search):
            queries = ", ".join(map(code_span, part.text.splitlines()))
            yield "> " + _("Searched the web: %s") % queries
        elif isinstance(part, Problem):
            yield "> " + code_span(translate_problem(part.problem))
        elif isinstance(part, Data) or continues_json:
            yield _json_block(part.text)
        else:
            yield long_texts.tidy(owner_id, with_fence_closed, part.text, part.text)
    if (sources := sources_of(content)) and not message.calls.all():
        yield source_list(sources)


def _outcome(call: Call | None) -> list[str]:
    if call is None:  # its answer did not end cleanly, or has yet to
        return [f"> {CallState.SKIPPED.label}"]
    if call.state != CallState.DONE:
        return [f"> {call.get_state_display()}"]
    label = _("Failed") if call.is_error else call.get_state_display()
    return [f"> {label}", code_block(translate_result(call), "text")]


def _json_block(text: str) -> str:
    """In place of the model's own fence, unless it wrote more around that."""
    value = unfenced(text)
    if not _ONLY_A_FENCE.fullmatch(text.replace(value, "", 1)):
        value = text.strip()
    return value and code_block(value, "json")


def _notes(message: Message) -> Iterator[str]:
    for file in message.attachments.all():
        yield "> " + _("Attached: %s") % file.name
    if not message.calls.all():
        yield from (f"> {sentence}" for sentence in GivenFiles(message).shortfalls)
    if message.status != Status.COMPLETE:
        note = wording.note_on(message.reason)
        mark = _("Incomplete")
        yield f"> **{mark}** (`{message.reason or message.status}`) {note}"
