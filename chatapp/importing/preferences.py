"""The instructions and saved prompts in our own export. The user's own stay."""

from django.utils.translation import gettext

from chatapp import limits
from chatapp.importing.models import Import
from chatapp.importing.records import Cause, Preferences


def store(run: Import, given: Preferences) -> None:
    _store_instructions(run, given.instructions[: limits.INSTRUCTION_CHARS])
    for name, text in given.prompts:
        _store_prompt(run, name[: limits.SAVED_PROMPT_NAME_CHARS], text)


def _store_instructions(run: Import, text: str) -> None:
    owner = run.owner
    if text in ("", owner.instructions):
        return
    if owner.instructions:
        run.add_problem(Cause.HAS_INSTRUCTIONS, gettext("Instructions"))
        return
    run.will_make("instructions", text)
    owner.instructions = text
    owner.save(update_fields=["instructions"])


def _store_prompt(run: Import, name: str, text: str) -> None:
    prompts = run.owner.saved_prompts
    if prompts.filter(name=name, text=text).exists():
        return
    if prompts.count() >= limits.SAVED_PROMPTS:
        run.add_problem(Cause.TOO_MANY_PROMPTS, name)
        return
    run.will_make("prompts", [name, text])
    prompts.create(name=name, text=text)
