"""Somebody who sends, queues, stops, retries and reloads, and minds no error."""

import itertools
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from bench.faults.evidence import Evidence, expect
from bench.faults.line import BACKOFF_SECONDS, Line
from bench.faults.model import ENDLESS, WITH_A_TOOL
from bench.faults.tab import Tab
from bench.faults.traps import Traps


class User:
    def __init__(
        self, name: str, seed: int, http: httpx.Client, evidence: Evidence, traps: Traps
    ) -> None:
        self._name = name
        self._rng = random.Random(f"{seed} {name}")
        self._evidence = evidence
        self._numbers = itertools.count(1)
        self._tab, self._other_tab = (
            Tab(its, Line(its, http, evidence, traps), evidence)
            for its in (name, f"{name}'s other tab")
        )

    def ask_until(self, enough: threading.Event) -> None:
        self._tab.open("/")
        while not enough.wait(self._rng.uniform(0, 0.5)):
            wish = self._rng.choice([ENDLESS, WITH_A_TOOL, "count", "count", "count"])
            self._send("send", wish)
            if wish != ENDLESS and self._chance(0.25):
                self._queue()
            self._read()
            while self._tab.answer.reason and self._chance(0.4):
                path = f"/answers/{self._tab.answer.id}/retry/"
                self._ask("retry", self._tab.question, path, {})
                self._read()
            if self._chance(0.4):
                self._tab.open("/")

    def gets_a_whole_answer(self) -> bool:
        self._tab.open("/")
        self._send("send", "count")
        self._read()
        return self._tab.answer.status == "complete"

    def _send(self, action: str, wish: str) -> str:
        question = f"{self._name} {next(self._numbers)} {wish}"
        form = {"content": question, "tools": "calculator"}
        self._ask(action, question, self._tab.path, form)
        return question

    def _queue(self) -> None:
        """Write on at once, and see the message asked: by itself, or by its button."""
        tab, question = self._tab, self._send("queue", "count")

        def is_asked() -> bool:
            if tab.question != question:
                list(tab.follow())
                time.sleep(BACKOFF_SECONDS)
                tab.open(tab.path)
            if tab.ask_now:
                self._evidence.note("actions", "ask now")
                tab.submit(tab.ask_now, self._hidden_fields())
            return tab.question == question

        expect(is_asked, "never_asked", question, self._evidence.patience())

    def _ask(self, action: str, question: str, path: str, form: dict[str, str]) -> None:
        form = form | self._hidden_fields()
        self._evidence.requests.append(question)
        self._evidence.note("actions", action)
        self._tab.submit(path, form)
        if self._chance(0.1):
            self._evidence.note("actions", "double click")
            self._tab.submit(path, form)

    def _hidden_fields(self) -> dict[str, str]:
        return {name: self._tab.field(name) for name in ("request_id", "parent")}

    def _read(self) -> None:
        """Each round of the turn."""
        self._read_round()
        while self._tab.answer.status == "streaming":
            self._read_round()

    def _read_round(self) -> None:
        tab = self._tab
        with ThreadPoolExecutor(1) as thread:
            other = thread.submit(self._look_on) if self._chance(0.25) else None
            if self._chance(0.25):
                self._reload_after(self._rng.randrange(1, 10))
            records = tab.follow()
            if ENDLESS in tab.question:
                list(itertools.islice(records, self._rng.randrange(15)))
                tab.line.stop(tab.answer.id, f"/answers/{tab.answer.id}/stop/")
            list(records)
            if other:
                other.result()
        tab.open(tab.path)

    def _look_on(self) -> None:
        self._evidence.note("actions", "second tab")
        self._other_tab.open(self._tab.path)
        list(self._other_tab.follow())

    def _reload_after(self, records: int) -> None:
        list(itertools.islice(self._tab.follow(), records))
        self._evidence.note("actions", "reload")
        self._tab.open(self._tab.path)

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability
