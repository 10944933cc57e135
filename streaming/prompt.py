"""What a model is asked, and how that is cut down to fit its context."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from streaming import limits, talk
from streaming.deltas import Source
from streaming.documents import Document
from streaming.library import Library, Material, Room
from streaming.model_facts import ModelFacts
from streaming.portions import Portion, portion_of
from streaming.remedies import Remedy
from streaming.talk import NO_IMAGE, Turn, joined, tokens_of
from streaming.tools.base import Tool

ANY_OBJECT = {"type": "object"}  # as a schema, it stands for OpenAI's `json_object`

_AFTER_CALLS = "Now answer, with those results. You cannot make more calls."


@dataclass(frozen=True)
class Prompt:
    model: str
    question: Sequence[Turn]  # always sent
    history: Sequence[Turn] = ()  # sent as far back as there is room
    instructions: str = ""
    tools: Sequence[Tool] = ()
    searches: bool = False  # with the provider's own search
    search_tools: Sequence[Tool] = ()  # ours, in case the provider refuses that
    sources: Sequence[Source] = ()  # that the turn has come by so far
    earlier_sources: Sequence[Source] = ()  # in results of earlier turns
    paused: Sequence[dict[str, Any]] = ()  # the reply so far, to be gone on with
    schema: dict[str, Any] | None = None  # of the answer, which is then JSON
    sends_schema: bool = True  # in the request's own field, which some servers refuse
    output_tokens: int | None = None
    output_parameter: str = "max_tokens"  # its name in the OpenAI protocol
    parameters: Mapping[str, Any] = field(default_factory=dict)  # such as temperature
    facts: ModelFacts = field(default_factory=ModelFacts)
    library: Library = field(default_factory=Library)
    images: Sequence[Document] = ()  # all the chat's, to say which were left behind
    most_tokens: int | None = None  # that it was last fitted to
    trimmed: bool = False
    has_cut_results: bool = False
    remedies: frozenset[Remedy] = frozenset()  # that have been applied
    # A program's own request. Nothing is cut from it or added, and no call is run.
    is_verbatim: bool = False
    schema_options: Mapping[str, Any] = field(default_factory=dict)  # such as `strict`

    @property
    def preamble(self) -> str:
        """What the model reads besides the turns."""
        return "".join([self.instructions, *(tool.summary for tool in self.tools)])

    @property
    def tokens(self) -> int:
        turns = [Turn("system", self.preamble), *self.history, *self.question]
        return tokens_of(turns) + self.library.tokens

    @property
    def takes_any_object(self) -> bool:
        return self.is_verbatim and self.schema == ANY_OBJECT

    @property
    def rounds(self) -> int:
        """How many rounds of calls have been made for this question."""
        return sum(bool(turn.exchanges) for turn in self.question)

    def turns(self) -> list[Turn]:
        """Providers reject blank turns, and some demand that the roles alternate."""
        if self.is_verbatim:
            return [*self.history, *self.question]
        turns: list[Turn] = []
        given = self._with_files()
        if not self.tools:  # then some providers refuse calls, even in the past
            if given and given[-1].exchanges:
                given.append(Turn("user", _AFTER_CALLS))
            given = [_calls_in_words(t) if t.exchanges else t for t in given]
        for turn in given:
            if not (turn.text.strip() or turn.images or turn.exchanges):
                continue
            if turns and turns[-1].exchanges and turn.role == "user":
                turns.append(Turn("assistant", "(No answer.)"))
            if turns and turns[-1].role == turn.role and not turns[-1].exchanges:
                turn = joined(turns.pop(), turn)
            turns.append(turn if turn.text.strip() else replace(turn, text=""))
        return turns

    def portions(self) -> list[Portion]:
        """What it gives of each of the chat's files, by itself or in a result."""
        turns, library = [*self.history, *self.question], self.library
        quotes = [quote for result in talk.results_in(turns) for quote in result.quotes]
        shown = {image for turn in turns for image in turn.images}
        return [
            portion_of(
                document,
                library.given.get(document.id, ()),
                (quote for quote in quotes if quote.file_id == document.id),
                searchable=bool(library.tools) and not library.has_whole(document),
            )
            for document in library.documents
        ] + [
            portion_of(
                image,
                (tile for tile in image.passages if tile.picture in shown),
                (),
                searchable=False,
            )
            for image in self.images
        ]

    def fitted(self, context_tokens: int) -> "Prompt":
        """Cut down, if it would leave the answer no room."""
        return self.within(room_in(context_tokens, self.output_tokens))

    def within(self, tokens: int) -> "Prompt":
        """Old results give way first, then old talk, and only then files."""
        own_tools = [tool for tool in self.tools if tool not in self.library.tools]
        results = talk.result_tokens(self.question)
        bare = replace(self, history=(), tools=own_tools, library=Library())
        free = tokens - (bare.tokens - results)
        last = talk.with_results_within(talk.last_talk(self.history), 0)
        library = self.library.within(Room(free, results, tokens_of(last)))
        tools = own_tools if library.is_whole else [*own_tools, *library.tools]
        fitted = replace(bare, tools=tools, library=library, most_tokens=tokens)

        question = talk.with_results_within(
            self.question, tokens - fitted.tokens + results
        )
        fitted = replace(fitted, question=question)
        fitted = fitted._with_history(self.history, tokens - fitted.tokens)
        was_cut = self.has_cut_results or question != self.question
        return replace(fitted, has_cut_results=fitted.has_cut_results or was_cut)

    def refitted(self) -> "Prompt":
        """After a change to what it may use."""
        return self if self.most_tokens is None else self.within(self.most_tokens)

    def halved(self) -> "Prompt":
        """Half of all that may give way. The same object means that nothing can."""
        results = talk.result_tokens(self.question)
        yielding = tokens_of(self.history) + self.library.tokens + results
        half = self.within(self.tokens - yielding + yielding // 2)
        return half if half.tokens < self.tokens else self

    def without_old_images(self) -> "Prompt":
        history = [
            joined(Turn("user", NO_IMAGE), replace(t, images=())) if t.images else t
            for t in self.history
        ]
        library = replace(self.library, shows_pictures=False)
        return replace(self, history=history, library=library).refitted()

    def without_tools(self) -> "Prompt":
        library = replace(self.library, tools=())
        return replace(self, tools=(), library=library).refitted()

    def without_provider_search(self) -> "Prompt":
        tools = [*self.tools, *self.search_tools]
        missed = set() if self.search_tools else {Remedy.NO_SEARCH}
        changed = replace(self, searches=False, tools=tools, search_tools=())
        return replace(changed, remedies=self.remedies | missed).refitted()

    def without_old_thoughts(self) -> "Prompt":
        """Signed reasoning is tied to all that came before it, which may change."""
        return replace(self, history=[*map(_without_thoughts, self.history)])

    def without_thoughts(self) -> "Prompt":
        question = [*map(_without_thoughts, self.question)]
        return replace(self.without_old_thoughts(), question=question)

    def _with_history(self, history: Sequence[Turn], tokens: int) -> "Prompt":
        words = tokens_of(history) - talk.result_tokens(history)
        shorter = talk.with_results_within(history, tokens - words)
        kept = talk.latest_within(shorter, tokens)
        before = history[len(history) - len(kept) :]
        return replace(
            self,
            history=kept,
            trimmed=self.trimmed or kept is not shorter,
            has_cut_results=[*talk.results_in(kept)] != [*talk.results_in(before)],
        )

    def _with_files(self) -> list[Turn]:
        """Each with its message, or at the very start if none is there."""
        library, asked_at = self.library, len(self.history)
        turns = [*self.history, *self.question]
        if not library.documents:
            return turns
        turns[asked_at] = _after(library.excerpts(), turns[asked_at])
        unplaced = dict.fromkeys(document.id for document in library.documents)
        for at, turn in enumerate(turns):
            if own := [id_ for id_ in turn.file_ids if id_ in unplaced]:
                turns[at] = _after(library.whole(own), turn)
                unplaced = {id_: None for id_ in unplaced if id_ not in own}
        return [Turn("user", *library.whole(unplaced)), *turns]


def room_in(context_tokens: int, output_tokens: int | None) -> int:
    """For a prompt, beside its answer."""
    usual = min(context_tokens // 4, limits.OUTPUT_TOKENS)
    return context_tokens - (output_tokens or usual)


def _after(material: Material, turn: Turn) -> Turn:
    return joined(Turn("user", *material), turn)


def _calls_in_words(turn: Turn) -> Turn:
    told = (
        f"(I called {name} with {json.dumps(arguments)}. Result: {result.text})"
        for _, name, arguments, result in turn.exchanges
    )
    return Turn(turn.role, "\n\n".join(filter(None, [turn.text, *told])), turn.images)


def _without_thoughts(turn: Turn) -> Turn:
    kept = {n: value for n, value in turn.provider_state.items() if n == "phase"}
    return replace(turn, provider_state=kept)
