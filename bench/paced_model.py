"""A mock model that recites real answers at a steady pace, and notes the times."""

import asyncio
import json
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path

from bench.mock_model import TOKENS_PER_SECOND, Call, MockModel

ANSWERS = Path(__file__).parents[2] / "shared" / "data" / "answers" / "answers.jsonl"
MARK = re.compile(rb"mark(\d+)x")
SILENT = "Say one word, and then nothing."
AT_ONCE = "Give one whole answer at once."

_TOKEN = re.compile(r"\s*\S{1,4}|\s+")
# Real answers are not in step, but a timer for each token would cost more than its
# write. So the calls are dealt into groups, which take turns on one timer.
_GROUPS = 5


def real_answers(path: Path = ANSWERS) -> list[str]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


class PacedModel(MockModel):
    """It talks until told to finish. A numbered word now and then times its way."""

    def __init__(self) -> None:
        super().__init__()
        self._answers = real_answers()
        self._groups: list[dict[Call, Iterator[str]]] = [{} for _ in range(_GROUPS)]
        self.may_speak = False  # until then it says one word
        self.tokens = 0
        self.calls: dict[str, Call] = {}  # by question
        self.marked_at: list[float] = []

    async def start(self) -> str:
        self._take_turn(0, asyncio.get_running_loop().time())
        return await super().start()

    def answer(self, call: Call) -> None:
        chance = random.Random(len(self.calls))  # so that every run has the same texts
        self.calls[call.question] = call
        call.say(self._mark())
        if call.question.startswith(AT_ONCE):
            for line in ("\n\n" + chance.choice(self._answers)).splitlines(True):
                call.say(line)
            call.finish()
        elif not call.question.startswith(SILENT):
            min(self._groups, key=len)[call] = self._tokens(chance)

    def finish(self, question: str) -> None:
        call = self.calls[question]
        for group in self._groups:
            if group.pop(call, None):
                call.finish()

    def _take_turn(self, turn: int, due: float) -> None:
        if self.may_speak:
            group = self._groups[turn % _GROUPS]
            for call, tokens in group.items():
                token = next(tokens)
                # Before "the", a word changes no markup.
                call.say(self._mark() + token if token == " the" else token)
            self.tokens += len(group)
        due += 1 / TOKENS_PER_SECOND / _GROUPS
        asyncio.get_running_loop().call_at(due, self._take_turn, turn + 1, due)

    def _tokens(self, chance: random.Random) -> Iterator[str]:
        while True:
            yield from _TOKEN.findall("\n\n" + chance.choice(self._answers))

    def _mark(self) -> str:
        self.marked_at.append(time.monotonic())
        return f" mark{len(self.marked_at) - 1}x"
