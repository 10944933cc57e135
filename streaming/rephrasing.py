"""What to ask next when a model has refused, so that no chat is stuck for good.

A refusal that names its cause gets that cause's remedy. For any other we guess, one
kind of thing at a time, so that the answer goes without no more than it has to.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from streaming import limits
from streaming.prompt import Prompt
from streaming.providers.refused_tools import refused_tools
from streaming.reasons import Reason, StreamError
from streaming.remedies import LOSSLESS, MISSED, OUR_OWN, Remedy

Change = Callable[[Prompt], Prompt]  # gives the same object if there is nothing to do

_OPTIONAL = (
    *(Remedy.NO_EXTRAS, Remedy.NO_THOUGHTS),
    *(Remedy.NO_SCHEMA, Remedy.NO_PARAMETERS),
)
_ALL_BUT_THE_WORDS = (*_OPTIONAL, Remedy.NO_OLD_IMAGES, Remedy.NO_TOOLS)
_ONLY_SAID = {Remedy.REFUSED_TOOLS, Remedy.NO_SEARCH}  # they come with another lesson
_UNIONS = {"oneOf", "allOf", "anyOf"}


@dataclass(frozen=True)
class Lessons:
    """What to do from the start next time, in place of being refused again."""

    remedies: frozenset[Remedy] = frozenset()
    most_tokens: int | None = None
    refused_tools: frozenset[str] = frozenset()  # for their schemas

    def __bool__(self) -> bool:
        return bool(self.remedies or self.most_tokens or self.refused_tools)

    def __or__(self, newer: "Lessons") -> "Lessons":
        most_tokens = newer.most_tokens or self.most_tokens
        tools = self.refused_tools | newer.refused_tools
        return Lessons(self.remedies | newer.remedies, most_tokens, tools)

    def applied_to(self, prompt: Prompt) -> Prompt:
        if prompt.is_verbatim:
            return with_remedies(prompt, sorted(self.remedies & LOSSLESS))
        if self.most_tokens and self.most_tokens < prompt.tokens:
            prompt = prompt.within(self.most_tokens)
        prompt = _without_tools_named(prompt, self.refused_tools)
        return with_remedies(prompt, sorted(self.remedies))


class Rephrasing:
    """For one generation. `prompt` is the form to ask now."""

    def __init__(self, prompt: Prompt) -> None:
        self.prompt = self._first = prompt
        self._unguessed = prompt  # changed only as the provider has asked
        self._refused: list[tuple[frozenset[Remedy], int]] = []
        self._too_long: list[int] = []  # in tokens, as the provider has said
        self._refused_tools: frozenset[str] = frozenset()
        self._guesses: list[Change] = []
        self._for_this_chat: set[Remedy] = set()

    def go_on_from(self, blocks: Sequence[dict[str, Any]]) -> None:
        """The form was taken, and its answer has paused."""
        self.prompt = replace(self.prompt, paused=blocks)

    def try_after(self, error: StreamError) -> bool:
        """Move on to another form, or say that there is none."""
        self._refused.append(_form_of(self.prompt))
        if len(self._refused) >= limits.FORMS:
            return False
        if self.prompt.is_verbatim:
            return self._respell(error)
        return self._follow(error) or self._guess(error)

    @property
    def left_out(self) -> list[Remedy]:
        """What the answer should say that it went without."""
        remedies = self.prompt.remedies
        worth_saying = MISSED | (OUR_OWN - self._first.remedies)
        said = remedies & worth_saying
        if self.prompt.has_cut_results:
            said |= {Remedy.SHORT_RESULTS}
        return [remedy for remedy in Remedy if remedy in said]

    def lessons(self) -> tuple[Lessons, Lessons]:
        """For every chat with this model, and for this one, if `prompt` was taken.

        A passing fault is cured by any guess, so no guess reaches past its chat.
        """
        named = self._unguessed.remedies - self._first.remedies - {Remedy.NO_THOUGHTS}
        guessed = self.prompt.remedies - self._unguessed.remedies
        if _plainest in self._guesses or Remedy.NO_THOUGHTS in guessed:
            guessed = frozenset()  # the cause may be any of them, or gone by next time
        named -= _ONLY_SAID
        guessed -= _ONLY_SAID
        general = named - self._for_this_chat
        too_long = self._too_long
        if self.prompt.tokens < self._unguessed.tokens and self._guesses[-1] in _CUTS:
            too_long = [n for _, n in self._refused if n > self.prompt.tokens]
        most_tokens = min(too_long, default=0) * 3 // 4 or None
        return (
            Lessons(general, refused_tools=self._refused_tools),
            Lessons((named | guessed) - general, most_tokens),
        )

    def _respell(self, error: StreamError) -> bool:
        """Whatever would ask for less is the program's to decide."""
        return error.remedy in LOSSLESS and self._follow(error)

    def _follow(self, error: StreamError) -> bool:
        change: Change
        if error.reason is Reason.CONTEXT_OVERFLOW:
            change = Prompt.halved
            self._too_long.append(self.prompt.tokens)
        elif not error.remedy and (
            names := refused_tools(error.detail, self.prompt.tools)
        ):
            change = partial(_without_tools_named, names=names)
            self._refused_tools |= names
        elif error.remedy:
            change = partial(with_remedies, remedies=[error.remedy])
            # A model that is known to take images has refused only these.
            is_own = (
                error.reason is Reason.IMAGES_REFUSED and self.prompt.facts.takes_images
            )
            if is_own or error.reason is Reason.TOO_MANY_IMAGES:
                self._for_this_chat.add(error.remedy)
        else:
            return False
        if (changed := change(self.prompt)) is self.prompt:
            return False
        self.prompt, self._unguessed = changed, change(self._unguessed)
        return True

    def _guess(self, error: StreamError) -> bool:
        guesses: Iterable[Change] = _GUESSES if error.is_bad_request else ()
        if error.reason is Reason.NO_ANSWER:  # which is how LM Studio overflows
            if len(self._refused) == 1 and self.prompt.halved() is not self.prompt:
                return True  # once may be chance, so the same is asked again
            guesses = (Prompt.halved, _without_history)
        for guess in guesses:
            plainer = guess(self._unguessed)
            if guess not in self._guesses and _form_of(plainer) not in self._refused:
                self._guesses.append(guess)
                self.prompt = plainer
                return True
        return False


def with_remedies(prompt: Prompt, remedies: Iterable[Remedy]) -> Prompt:
    """It notes only those that change something, so an answer's note is true."""
    for remedy in remedies:
        if remedy not in prompt.remedies and (changed := _changed(prompt, remedy)):
            prompt = replace(changed, remedies=changed.remedies | {remedy})
    return prompt


def _changed(prompt: Prompt, remedy: Remedy) -> Prompt | None:
    match remedy:
        case Remedy.NO_OLD_IMAGES:
            has_images = any(turn.images for turn in prompt.history)
            has_images = has_images or prompt.library.has_pictures
            return prompt.without_old_images() if has_images else None
        case Remedy.NO_TOOLS:
            if prompt.searches:
                prompt = replace(prompt, search_tools=()).without_provider_search()
                return prompt.without_tools()
            return prompt.without_tools() if prompt.tools else None
        case Remedy.NO_PROVIDER_SEARCH:
            return prompt.without_provider_search() if prompt.searches else None
        case Remedy.NO_UNION_TOOLS:
            plain = [t for t in prompt.tools if not _UNIONS & t.parameters.keys()]
            has_unions = len(plain) < len(prompt.tools)
            return replace(prompt, tools=plain) if has_unions else None
        case Remedy.NO_SCHEMA:
            is_sent = prompt.schema is not None and prompt.sends_schema
            return replace(prompt, sends_schema=False) if is_sent else None
        case Remedy.NO_PARAMETERS:
            return replace(prompt, parameters={}) if prompt.parameters else None
        case Remedy.NO_THOUGHTS:
            has_thoughts = any(turn.provider_state for turn in prompt.question)
            return prompt.without_thoughts() if has_thoughts else None
        case Remedy.COMPLETION_TOKENS:
            return replace(prompt, output_parameter="max_completion_tokens")
    return prompt  # its protocol looks for it in `remedies`


def _without_tools_named(prompt: Prompt, names: frozenset[str]) -> Prompt:
    kept = [tool for tool in prompt.tools if tool.name not in names]
    if len(kept) == len(prompt.tools):
        return prompt
    return replace(
        prompt, tools=kept, remedies=prompt.remedies | {Remedy.REFUSED_TOOLS}
    )


def _form_of(prompt: Prompt) -> tuple[frozenset[Remedy], int]:
    return prompt.remedies, prompt.tokens


def _without_history(prompt: Prompt) -> Prompt:
    return prompt.within(0)


def _plainest(prompt: Prompt) -> Prompt:
    return with_remedies(_without_history(prompt), _ALL_BUT_THE_WORDS)


_CUTS = (Prompt.halved, _without_history, _plainest)
_GUESSES: tuple[Change, ...] = (
    partial(with_remedies, remedies=_OPTIONAL),
    partial(with_remedies, remedies=[Remedy.NO_OLD_IMAGES]),
    partial(with_remedies, remedies=[Remedy.NO_PROVIDER_SEARCH]),
    Prompt.halved,
    partial(with_remedies, remedies=[Remedy.NO_TOOLS]),
    partial(with_remedies, remedies=_ALL_BUT_THE_WORDS),  # there may be two causes
    _plainest,
)
