"""Plays a response body through a dialect and a generation, with no socket."""

from streaming.deltas import fold
from streaming.events import Finish, Usage
from streaming.generation import Generation
from streaming.limits import Tuning
from streaming.prompt import Prompt
from streaming.providers.anthropic_stream import Messages
from streaming.providers.chat_stream import ChatCompletions
from streaming.providers.http import decode
from streaming.providers.responses_stream import ResponseEvents
from tests.support.waiting import run

DIALECTS = {
    "openai": ChatCompletions,
    "anthropic": Messages,
    "responses": ResponseEvents,
}


class Replay:
    def __init__(self, protocol, chunks, **options):
        self._dialect, self._chunks = DIALECTS[protocol], chunks
        self.finish = self.usage = None
        content = []
        self.outcome = run(
            Generation(self, Prompt("m", []), Tuning(), content.append, **options).run()
        )
        self.parts = fold(content)

    def said(self, kind):
        return "".join(part.text for part in self.parts if part.kind == kind)

    @property
    def calls(self):
        return [(p.name, p.text) for p in self.parts if p.kind == "tool-call"]

    async def prepare(self):
        pass

    async def stream(self, prompt):
        async for delta in decode(self._body(), self._dialect()):
            if isinstance(delta, Finish):
                self.finish = delta.word
            if isinstance(delta, Usage):
                self.usage = delta
            yield delta

    async def _body(self):
        for chunk in self._chunks:
            yield chunk


def whole(body):
    return [body]


def byte_by_byte(body):
    return [body[at : at + 1] for at in range(len(body))]
