"""A program that asks through the API, and resumes, repeats, cancels and leaves."""

import itertools
import json
import random
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx

from bench.faults.evidence import BrokenPromiseError, Evidence, Sighting
from bench.faults.line import BACKOFF_SECONDS, Line
from bench.faults.model import ENDLESS
from bench.faults.traps import Traps

Json = dict[str, Any]

_CHAT, _RESPONSES = "/v1/chat/completions", "/v1/responses"


class Reading:
    """One answer, as far as a program has had it."""

    def __init__(self, name: str, line: Line, evidence: Evidence) -> None:
        self.answer_id, self.has_ended = 0, False
        self._name = name
        self._line = line
        self._evidence = evidence
        self._text = ""

    def events(self, method: str, path: str, **options: Any) -> Iterator[Json]:
        """Those of one connection. An error in place of the stream is one too."""
        with self._line.open(method, path, **options) as response:
            if response is None:
                return
            if reference := response.headers.get("X-Request-Id"):
                self.answer_id = int(reference.removeprefix("HF-"))
            if response.is_error:
                yield response.json()
                return
            for data in self._line.records(response):
                if data.startswith("{"):
                    self._evidence.note("reading", "API event")
                    yield json.loads(data)

    def add(self, text: str) -> None:
        self._text += text
        self._note("streaming", "")

    def end(self, code: str) -> None:
        """With an error's code, or none."""
        self.has_ended = True
        if code == "cancelled":
            self._note("stopped", "user_cancel")
        else:
            self._note("interrupted" if code else "complete", code)

    def _note(self, status: str, reason: str) -> None:
        cursor = len(self._text) + self.has_ended
        seen = Sighting(self._name, self.answer_id, cursor, status, reason, self._text)
        waited = self._line.waited
        self._evidence.sightings.append(seen._replace(is_markdown=True, waited=waited))


class Program:
    def __init__(
        self, name: str, seed: int, http: httpx.Client, evidence: Evidence, traps: Traps
    ) -> None:
        self._name = name
        self._rng = random.Random(f"{seed} {name}")
        self._evidence = evidence
        self._line = Line(name, http, evidence, traps)
        self._numbers = itertools.count(1)

    def ask_until(self, enough: threading.Event) -> None:
        habits = [self._resume, self._resume, self._repeat, self._leave]
        while not enough.wait(self._rng.uniform(0, 0.5)):
            self._rng.choice(habits)()

    def _resume(self) -> None:
        """A background response, read on from its last event or from its first."""
        will_cancel = self._rng.random() < 0.3
        question = self._question("API resume", ENDLESS if will_cancel else "count")
        body = {"model": "counter", "input": question, "background": True}
        once = {"Idempotency-Key": question}
        created = self._line.request("POST", _RESPONSES, json=body, headers=once)
        path, reading = f"{_RESPONSES}/{created.json()['id']}", self._reading()
        reading.answer_id = int(created.headers["X-Request-Id"].removeprefix("HF-"))
        events: list[Json] = []
        cancel_at = self._rng.randrange(1, 12) if will_cancel else 0

        def read_on() -> bool:
            number = self._rng.choice([0, len(events)])
            query = {"stream": "true", "starting_after": number - 1}
            for event in reading.events("GET", path, params=query):
                if "type" not in event:  # its replay has expired
                    return True
                if _is_new(event, number, events):
                    _take_response_event(event, reading)
                    if len(events) == cancel_at:
                        self._line.stop(reading.answer_id, f"{path}/cancel")
                if reading.has_ended:
                    break
                number += 1
            return reading.has_ended

        self._persist(read_on, question)

    def _repeat(self) -> None:
        """A completion that is asked for again, with its key, until it has come."""
        question = self._question("API repeat", "count")
        once = {"Idempotency-Key": question}
        self._persist(lambda: self._complete(question, None, once), question)

    def _leave(self) -> None:
        """A completion that is cancelled as most clients do it, and so tried once."""
        question = self._question("API leave", ENDLESS)
        self._evidence.doubtful.append(question)
        self._evidence.abandoned.append(question)
        self._complete(question, self._rng.randrange(1, 12), {})

    def _complete(self, question: str, most: int | None, headers: Json) -> bool:
        messages, reading = [{"role": "user", "content": question}], self._reading()
        body = {"model": "counter", "messages": messages, "stream": True}
        chunks = reading.events("POST", _CHAT, json=body, headers=headers)
        for chunk in itertools.islice(chunks, most):
            if "error" in chunk:
                reading.end(chunk["error"]["code"])
            elif chunk["choices"][0]["finish_reason"]:
                reading.end("")
            else:
                reading.add(chunk["choices"][0]["delta"].get("content", ""))
        return reading.has_ended

    def _question(self, action: str, wish: str) -> str:
        question = f"{self._name} {next(self._numbers)} {wish}"
        self._evidence.requests.append(question)
        self._evidence.note("actions", action)
        return question

    def _reading(self) -> Reading:
        name = f"{self._name}, reading {next(self._numbers)}"
        return Reading(name, self._line, self._evidence)

    def _persist(self, attempt: Callable[[], bool], question: str) -> None:
        has_patience = self._evidence.patience()
        while not attempt():
            if not has_patience():
                raise BrokenPromiseError("never_ended", question)
            time.sleep(BACKOFF_SECONDS)


def _is_new(event: Json, number: int, events: list[Json]) -> bool:
    """Keeps it if so. One that comes again must be the same."""
    if is_new := number == len(events):
        events.append(event)
    if event["sequence_number"] != number or event != events[number]:
        raise BrokenPromiseError("inexact_resume", f"event {number} is {event}"[:300])
    return is_new


def _take_response_event(event: Json, reading: Reading) -> None:
    if event["type"] == "response.output_text.delta":
        reading.add(event["delta"])
    elif event["type"] in ("error", "response.completed"):
        reading.end(event.get("code", ""))
