"""A made-up ChatGPT export of any size, as a zip."""

import json
import zipfile
from typing import IO

from bench import texts
from tests.support.exports import chatgpt

TURNS, QUESTION_CHARS, ANSWER_CHARS = 5, 100, 1200
_SECONDS_APART = 3600


def write_export(file: IO[bytes], chats: int) -> None:
    """In one member, with the newest first, so that no shard bounds the memory."""
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w") as member,
    ):
        for number in range(chats):
            said = [text for _ in range(TURNS) for text in _turn()]
            at = (chats - number) * _SECONDS_APART
            chat = chatgpt(*said, id=str(number), title=f"Chat {number}", at=at)
            member.write(f"{',' if number else '['}{json.dumps(chat)}".encode())
        member.write(b"]")


def _turn() -> tuple[str, str]:
    answer = texts.prose(ANSWER_CHARS // 2) + texts.bullet_list(ANSWER_CHARS // 3)
    return texts.prose(1)[:QUESTION_CHARS], answer
