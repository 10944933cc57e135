"""A browser tab: it loads pages, follows streams, and writes down all that it shows."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import httpx

from bench.faults import dom
from bench.faults.evidence import (
    PATIENCE,
    BrokenPromiseError,
    Evidence,
    Sighting,
    expect,
)
from bench.faults.traps import Trap, Traps

_BACKOFF_SECONDS = 0.25
_STREAM_BYTES = 3000  # about what an answer's stream carries


class Answer:
    def __init__(self, article: dom.Element) -> None:
        self.id = int(article.attrs["data-id"])
        self.cursor = int(article.attrs["data-cursor"])
        self.status = article.attrs["data-status"]
        self.reason = article.attrs.get("data-reason", "")
        # After a flood the history is trimmed, and that notice is the first part.
        notices = [dom.Element() for _ in article.find("data-part", "trimmed")]
        self._parts = [*notices, *article.find("data-part", "text")]

    def apply(self, envelope: dict[str, Any]) -> None:
        """A browser would forgive a gap or a repeat. The server should cause none."""
        after, sequence = envelope["after"], envelope["sequence"]
        if envelope["streamId"] != str(self.id) or not self.cursor == after < sequence:
            raise ValueError(f"a step from {after} to {sequence} does not follow")
        payload = envelope["payload"]
        for part in payload["parts"]:
            if part["index"] == len(self._parts):
                self._parts.append(dom.Element())
            self._parts[part["index"]].patch(part["ops"])
        self.cursor = sequence
        if envelope["kind"] == "end":
            self.status, self.reason = payload["status"], payload["reason"] or ""

    def seen_by(self, tab: str) -> Sighting:
        text = "".join(part.text for part in self._parts)
        return Sighting(tab, self.id, self.cursor, self.status, self.reason, text)


class Tab:
    def __init__(
        self, name: str, http: httpx.Client, evidence: Evidence, traps: Traps
    ) -> None:
        self.name = name
        self.path = "/"
        self._http = http
        self._evidence = evidence
        self._traps = traps

    @property
    def answer(self) -> Answer:
        return self._answers[-1]

    def field(self, name: str) -> str:
        return next(self._page.find("name", name)).attrs["value"]

    def open(self, path: str) -> None:
        self._show(self.request("GET", path))

    def submit(self, path: str, form: dict[str, str]) -> None:
        self._show(self.request("POST", path, data=form))

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Repeat the very same request until it gets through."""

        def attempt() -> httpx.Response | None:
            with suppress(httpx.TransportError):
                response = self._http.request(method, path, **options)
                if self._is_served(response):
                    return response
            time.sleep(_BACKOFF_SECONDS)
            return None

        return expect(attempt, "no_recovery", f"{self.name} cannot {method} {path}")

    def follow(self) -> Iterator[None]:
        """Read the last answer to its end, and yield after each record or failure."""
        deadline = time.monotonic() + PATIENCE
        for _ in self._reconnecting():
            if time.monotonic() > deadline:
                raise BrokenPromiseError("never_ended", f"answer {self.answer.id}")
            yield

    def _reconnecting(self) -> Iterator[None]:
        while self.answer.status == "streaming":
            with suppress(httpx.TransportError):
                yield from self._connect()
            if self.answer.status == "streaming":
                time.sleep(_BACKOFF_SECONDS)
                yield

    def _connect(self) -> Iterator[None]:
        url = f"/answers/{self.answer.id}/stream/?cursor={self.answer.cursor}"
        with self._http.stream("GET", url) as response:
            if not self._is_served(response):
                return
            self._evidence.note("reading", "resumed" if self.answer.cursor else "begun")
            with self._traps.take() as trap:
                for record in _records(_through(trap, response.iter_bytes())):
                    if record.startswith("data:") and not self._take(record):
                        return
                    yield

    def _take(self, record: str) -> bool:
        """Act on an envelope, and say whether more will follow."""
        envelope, answer = json.loads(record.removeprefix("data:")), self.answer
        kind: str = envelope["kind"]
        self._evidence.note("reading", kind)
        if kind in ("patch", "end"):
            try:
                answer.apply(envelope)
            except ValueError as misfit:
                detail = f"answer {answer.id} at cursor {answer.cursor}: {misfit}"
                raise BrokenPromiseError("patch_does_not_fit", detail) from None
            self._evidence.sightings.append(answer.seen_by(self.name))
        elif kind == "reset":
            self.open(f"{self.path}?at={answer.id}")
        return kind == "patch"

    def _show(self, response: httpx.Response) -> None:
        self.path, self._page = response.url.path, dom.parse(response.text)
        self._answers = [Answer(a) for a in self._page.find("data-role", "assistant")]
        self._evidence.note("reading", "page")
        self._evidence.sightings += [a.seen_by(self.name) for a in self._answers]

    def _is_served(self, response: httpx.Response) -> bool:
        """A fault excuses a 5xx, but not a refusal or being signed out."""
        if response.is_client_error or response.url.path.startswith("/accounts/"):
            detail = f"{self.name} got {response.status_code} from {response.url.path}"
            raise BrokenPromiseError("refused", detail)
        if response.is_server_error:
            self._evidence.note("errors", str(response.status_code))
        return response.is_success


def _through(trap: Trap | None, chunks: Iterable[bytes]) -> Iterator[bytes]:
    room = int(trap.position * _STREAM_BYTES) if trap else 0
    for chunk in chunks:
        if trap and room < len(chunk):
            yield chunk[:room]
            trap.sprung.set()
            time.sleep(trap.stall_seconds)
            if trap.then != "resume":
                return
            chunk, trap = chunk[room:], None
        room -= len(chunk)
        yield chunk


def _records(chunks: Iterable[bytes]) -> Iterator[str]:
    rest = b""
    for chunk in chunks:
        *records, rest = (rest + chunk).split(b"\n\n")
        yield from (record.decode() for record in records)
