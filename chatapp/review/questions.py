"""The question behind each of a page of answers."""

from collections.abc import Collection

from chatapp.chat.models import Message

_CHARS = 200  # about three lines of the queue

# An answer may follow other answers, as a continuation or a round of tools does.
_NEAREST_QUESTIONS = """
    WITH RECURSIVE path (answer_id, id, parent_id, role) AS (
        SELECT id, id, parent_id, role FROM chat_message WHERE id IN ({})
        UNION ALL
        SELECT path.answer_id, above.id, above.parent_id, above.role
        FROM path JOIN chat_message above ON above.id = path.parent_id
        WHERE path.role <> 'user'
    )
    SELECT question.id, question.status, question.parts, path.answer_id
    FROM path JOIN chat_message question ON question.id = path.id
    WHERE path.role = 'user'
"""


def questions_of(answer_ids: Collection[int]) -> dict[int, str]:
    """How each begins, by its answer's id. The caller checks and logs the reading."""
    if not answer_ids:
        return {}
    query = _NEAREST_QUESTIONS.format(", ".join(["%s"] * len(answer_ids)))
    found = Message.objects.raw(query, list(answer_ids))
    return {vars(each)["answer_id"]: _beginning(each.text) for each in found}


def _beginning(text: str) -> str:
    text = text.strip()
    return text if len(text) <= _CHARS else f"{text[:_CHARS]}…"
