"""One run: start the site, let users and faults loose on it, and check what is left."""

import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from bench.faults import checker, store
from bench.faults.evidence import (
    BrokenPromiseError,
    Evidence,
    Finding,
    Row,
    calm_seconds,
    expect,
)
from bench.faults.injector import Injector
from bench.faults.model import Model
from bench.faults.program import Program
from bench.faults.site import Site, kill_with_no_orphans
from bench.faults.traps import Traps
from bench.faults.user import User

_USERS = [f"user{number}" for number in range(1, 7)]
_PROGRAMS = ["program1", "program2"]
_FAULTS_AT_ONCE = 8


class Run:
    def __init__(self, stack: ExitStack, folder: Path, seed: int, sqlite: bool) -> None:
        self._seed = seed
        self._evidence = Evidence()
        self._model = Model(seed, self._evidence)
        stack.callback(self._model.stop)
        self._site = Site(stack, folder, self._model.url, sqlite=sqlite)
        self._readers = Traps()
        self._injector = Injector(
            self._site, self._model, self._readers, self._evidence
        )
        self._enough = threading.Event()

    def perform(
        self, faults: list[str], *, broken: bool, is_timed: bool
    ) -> dict[str, Any]:
        names = _USERS + _PROGRAMS
        self._site.start(names, broken=broken)
        started = time.monotonic()
        with ThreadPoolExecutor(len(names)) as threads:
            try:
                chats = [threads.submit(self._guarded, self._chat, n) for n in names]
                self._inject(faults)
            finally:
                self._enough.set()
        for chat in chats:
            chat.result()
        self._guarded(self._come_to_rest)

        rows = store.read_answers(self._site.database_url)
        for process in self._site.processes:
            self._guarded(kill_with_no_orphans, process.process)
        found = checker.check(self._evidence, rows, is_timed=is_timed)
        self._evidence.findings += found + self._crashes()
        return self._report(rows, time.monotonic() - started)

    def _chat(self, username: str) -> None:
        http = self._site.browser(username)
        kind = User if username in _USERS else Program
        asker = kind(username, self._seed, http, self._evidence, self._readers)
        asker.ask_until(self._enough)

    def _inject(self, faults: list[str]) -> None:
        with ThreadPoolExecutor(_FAULTS_AT_ONCE) as threads:
            strike = partial(self._guarded, self._strike)
            struck = threads.map(strike, range(len(faults)), faults)
            for done, _ in enumerate(struck, 1):
                if done % 100 == 0 and not self._evidence.findings:
                    print(f"{done} of {len(faults)} faults", file=sys.stderr)

    def _strike(self, number: int, kind: str) -> None:
        with suppress(CancelledError):
            self._evidence.halt_at_a_finding()
            getattr(self._injector, kind)(random.Random(f"{self._seed} fault {number}"))
            self._evidence.note("faults", kind)
            self._weigh_processes()

    def _weigh_processes(self) -> None:
        for process in self._site.processes:
            with suppress(psutil.NoSuchProcess):
                self._evidence.megabytes.append(process.usage.memory_info().rss >> 20)

    def _come_to_rest(self) -> None:
        """With no help, each process serves a whole answer and lets go of the rest."""
        for process in self._site.processes:
            http = self._site.browser(_USERS[0], process)
            user = User(process.name, self._seed, http, self._evidence, Traps())
            failure = f"{process.name} completes no answer"
            expect(user.gets_a_whole_answer, "no_recovery", failure)
            failure = f"{process.name} still holds an answer or a stream"
            expect(process.is_idle, "never_ended", failure)
        for call in self._evidence.calls:
            expect(call.closed.is_set, "socket_left_open", f"call {call.serial}")

    def _guarded(self, work: Callable[..., None], *args: object) -> None:
        try:
            work(*args)
        except BrokenPromiseError as error:
            self._evidence.findings.append(error.finding)

    def _crashes(self) -> list[Finding]:
        return [
            Finding("crash", line)
            for process in self._site.processes
            for line in process.all_output.splitlines()
            if "Traceback" in line and "django.request" not in line
        ]

    def _report(self, rows: dict[int, Row], seconds: float) -> dict[str, Any]:
        evidence = self._evidence
        outcomes = Counter(row.reason or row.status for row in rows.values())
        return {
            "faults": evidence.tally("faults"),
            "actions": evidence.tally("actions"),
            "reading": evidence.tally("reading"),
            "errors": evidence.tally("errors"),
            "outcomes": dict(outcomes.most_common()),
            "totals": {
                "faults": sum(evidence.tally("faults").values()),
                "answers": len(rows),
                "model calls": len(evidence.calls),
                "words stored": sum(len(row.text.split()) for row in rows.values()),
                "views checked": len(evidence.sightings),
                "peak MiB of a process": max(evidence.megabytes, default=0),
                "seconds": round(seconds),
                "seconds with no outage": round(
                    calm_seconds(evidence.outages, time.time() - seconds, time.time())
                ),
            },
            "findings": Counter(finding.rule for finding in evidence.findings),
            "examples": dict(reversed(evidence.findings)),
        }
