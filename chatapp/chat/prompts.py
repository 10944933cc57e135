"""What the model is shown for an answer. Incomplete answers are part of it."""

from itertools import groupby
from pathlib import Path

from chatapp.catalog.offers import Offer
from chatapp.chat.models import Message, Role
from chatapp.chat.tree import Tree
from streaming import limits
from streaming.prompt import Prompt, Turn

# A turn of the user's, since some providers refuse to go on from one of their own.
_CONTINUE = (
    "Your answer was cut off. It ended like this:\n\n{}\n\n"
    "Go on from exactly there, in the same language. Repeat nothing, and add no "
    "preface. If you were inside a code block, open a new one."
)


def prompt_for(answer: Message, offer: Offer) -> Prompt:
    conversation = answer.conversation
    path = Tree(conversation).path_to(answer.parent_id)
    messages = Message.objects.prefetch_related("attachments").in_bulk(path)
    turns = [
        _turn(list(run), offer)
        for _, run in groupby((messages[id_] for id_ in path), lambda m: m.role)
    ]
    asked_at = len(turns) - 1
    if turns[-1].role == Role.ASSISTANT:
        asked_at -= 1
        if ending := turns[-1].text.strip()[-limits.CONTINUE_QUOTE_CHARS :]:
            turns.append(Turn(Role.USER, _CONTINUE.format(ending)))

    instructions = (conversation.owner.instructions, conversation.instructions)
    return Prompt(
        offer.name,
        question=turns[asked_at:],
        history=turns[:asked_at],
        instructions="\n\n".join(filter(None, instructions)),
    ).fitted(offer.context_tokens)


def _turn(run: list[Message], offer: Offer) -> Turn:
    """A question with its files, or an answer with its continuations."""
    files, images = [], []
    for attachment in run[0].attachments.all():
        path = Path(attachment.file.path)
        if not attachment.is_image:
            files.append(f'<file name="{attachment.name}">\n{attachment.text}\n</file>')
        elif offer.takes_images and path.exists():
            images.append(path)
        else:
            files.append(f'(The image "{attachment.name}" cannot be shown to you.)')
    said = "".join(message.text for message in run)
    return Turn(run[0].role, "\n\n".join(filter(None, [*files, said])), images)
