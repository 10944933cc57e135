"""From a program's request to a prompt that says the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from chatapp import limits
from chatapp.api import errors
from chatapp.api.asked import Asked, Entry, Json
from chatapp.catalog.offers import Offer
from streaming.prompt import Prompt
from streaming.talk import Exchange, Turn
from streaming.tools.base import Result, arguments_in

Pictures = Mapping[str, Sequence[Path]]  # an image's tiles, or itself, by its id


def bare_prompt(asked: Asked, offer: Offer) -> Prompt:
    """With no turns yet. It refuses by name what this model cannot be asked."""
    lengths = filter(None, [asked.output_tokens, offer.profile.output_tokens])
    prompt = Prompt(
        offer.name,
        question=(),
        instructions=asked.instructions,
        tools=asked.tools,
        schema=asked.schema,
        schema_options=asked.schema_options,
        output_tokens=min(lengths, default=None),
        output_parameter=offer.profile.output_parameter,
        parameters=asked.parameters,
        facts=offer.facts,
        is_verbatim=True,
    )
    names = sorted(offer.provider.unsupported(prompt))
    if asked.tools and not offer.takes_tools:
        names.append("tools")
    if asked.schema is not None and not offer.takes_schemas:
        names.append("response_format")
    if names:
        name = asked.own_names.get(names[0], names[0])
        raise errors.unsupported(name, "this model does not take it as it is")
    return prompt


def check_entries(entries: Sequence[Entry], asked: Asked, offer: Offer) -> None:
    param = asked.own_names.get("messages", "messages")
    images = sum(len(entry.images) for entry in entries)
    arguments = sum(len(call.arguments) for entry in entries for call in entry.calls)
    chars = len(asked.instructions) + arguments + sum(len(it.text) for it in entries)
    for count, most, what in (
        (len(entries), limits.API_MESSAGES, "messages"),
        (images, limits.API_IMAGES, "images"),
        (chars, limits.API_TEXT_CHARS, "characters"),
    ):
        if count > most:
            raise errors.invalid(param, f"A request may have at most {most:,} {what}.")
    if not entries:
        raise errors.invalid(param, f"'{param}' is empty.")
    if images and not offer.takes_images:
        raise errors.unsupported(param, "this model does not take images")
    if problem := _problem_with_calls(entries):
        raise errors.invalid(param, problem)


def _problem_with_calls(entries: Sequence[Entry]) -> str:
    awaited: list[str] = []
    for entry in [*entries, Entry("")]:
        if entry.role == "tool":
            if entry.call_id not in awaited:
                return f"No call with the id '{entry.call_id[:100]}' awaits a result."
            awaited.remove(entry.call_id)
        elif awaited:
            return f"The call '{awaited[0][:100]}' is not followed by its result."
        else:
            awaited = [call.id for call in entry.calls]
    return ""


def with_turns(
    prompt: Prompt,
    entries: Sequence[Entry],
    pictures: Pictures,
    states: Mapping[int, Json],
) -> Prompt:
    turns = list(_turns(entries, pictures, states))
    if (
        turns[1:]
        and turns[0] == Turn("system", turns[0].text)
        and not prompt.instructions
    ):
        prompt = replace(prompt, instructions=turns.pop(0).text)
    return replace(prompt, question=turns)


def _turns(
    entries: Sequence[Entry], pictures: Pictures, states: Mapping[int, Json]
) -> Iterator[Turn]:
    for number, entry in enumerate(entries):
        if entry.calls:
            results = entries[number + 1 : number + 1 + len(entry.calls)]
            yield _round(entry, results, states.get(number, {}))
            # Few providers take an image in a result, and all do from the user.
            shown = [image for result in results for image in result.images]
            if paths := [path for image in shown for path in pictures[image.source]]:
                yield Turn("user", "", paths)
        elif entry.role != "tool":
            yield _plain_turn(entry, pictures)


def _round(entry: Entry, results: Sequence[Entry], state: Json) -> Turn:
    unclaimed, exchanges = list(results), []
    for id_, name, text in entry.calls:
        result = next(it for it in unclaimed if it.call_id == id_)
        unclaimed.remove(result)
        # A model's broken JSON comes back too, and most providers want an object.
        arguments = arguments_in(text)
        arguments = {"input": text} if arguments is None else arguments
        exchanges.append(Exchange(id_, name, arguments, Result(result.text)))
    return Turn(entry.role, entry.text, exchanges=exchanges, provider_state=state)


def _plain_turn(entry: Entry, pictures: Pictures) -> Turn:
    placed = [(at, path) for at, id_ in entry.images for path in pictures[id_]]
    return Turn(
        entry.role,
        entry.text,
        tuple(path for _, path in placed),
        provider_state={"message": dict(entry.extras)} if entry.extras else {},
        image_places=tuple(at for at, _ in placed),
    )
