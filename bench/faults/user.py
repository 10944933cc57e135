"""Somebody who sends, stops, retries and reloads, and is not put off by errors."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx

from bench.faults.evidence import Evidence
from bench.faults.model import ENDLESS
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
        self._tab = Tab(name, http, evidence, traps)
        self._other_tab = Tab(f"{name}'s other tab", http, evidence, traps)

    def chat_until(self, enough: threading.Event) -> None:
        self._tab.open("/")
        while not enough.wait(self._rng.uniform(0, 0.5)):
            will_stop = self._chance(0.2)
            question = self._send(ENDLESS if will_stop else "count")
            self._read(will_stop)
            while self._tab.answer.reason and self._chance(0.4):
                self._retry(question)
                self._read(will_stop)
            if self._chance(0.4):
                self._tab.open("/")

    def gets_a_whole_answer(self) -> bool:
        self._tab.open("/")
        self._send("count")
        self._read(will_stop=False)
        return self._tab.answer.status == "complete"

    def _send(self, wish: str) -> str:
        question = f"{self._name} {next(self._numbers)} {wish}"
        form = {"content": question, "parent": self._tab.field("parent")}
        self._ask("send", question, self._tab.path, form)
        return question

    def _retry(self, question: str) -> None:
        self._ask("retry", question, f"/answers/{self._tab.answer.id}/retry/", {})

    def _ask(self, action: str, question: str, path: str, form: dict[str, str]) -> None:
        form = {**form, "request_id": self._tab.field("request_id")}
        self._evidence.requests.append(question)
        self._evidence.note("actions", action)
        self._tab.submit(path, form)
        if self._chance(0.1):
            self._evidence.note("actions", "double click")
            self._tab.submit(path, form)

    def _read(self, will_stop: bool) -> None:
        with ThreadPoolExecutor(1) as thread:
            other = thread.submit(self._look_on) if self._chance(0.25) else None
            if self._chance(0.25):
                self._reload_after(self._rng.randrange(1, 10))
            records = self._tab.follow()
            if will_stop:
                list(itertools.islice(records, self._rng.randrange(15)))
                self._stop()
            list(records)
            if other:
                other.result()
        self._tab.open(self._tab.path)

    def _look_on(self) -> None:
        self._evidence.note("actions", "second tab")
        self._other_tab.open(self._tab.path)
        list(self._other_tab.follow())

    def _reload_after(self, records: int) -> None:
        list(itertools.islice(self._tab.follow(), records))
        self._evidence.note("actions", "reload")
        self._tab.open(self._tab.path)

    def _stop(self) -> None:
        answer_id = self._tab.answer.id
        self._evidence.stops.append(answer_id)
        self._evidence.note("actions", "stop")
        headers = {"Accept": "application/json"}
        self._tab.request("POST", f"/answers/{answer_id}/stop/", headers=headers)

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability
