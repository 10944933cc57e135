"""A browser tab: it loads pages, follows streams, and writes down all that it shows."""

import json
import time
from collections.abc import Iterator
from typing import Any

import httpx

from bench.faults import dom
from bench.faults.evidence import BrokenPromiseError, Evidence, Sighting
from bench.faults.line import BACKOFF_SECONDS, Line


class Answer:
    def __init__(self, article: dom.Element) -> None:
        self.id = int(article.attrs["data-id"])
        self.cursor = int(article.attrs["data-cursor"])
        self.status = article.attrs["data-status"]
        self.reason = article.attrs.get("data-reason", "")
        self.stream = article.attrs.get("data-stream", "")
        self._sources = next(article.find("class", "sources"))
        self._parts = list(article.find("data-body", ""))

    def apply(self, envelope: dict[str, Any]) -> None:
        """A browser would forgive a gap or a repeat. The server should cause none."""
        after, sequence = envelope["after"], envelope["sequence"]
        if envelope["streamId"] != str(self.id) or not self.cursor == after < sequence:
            raise ValueError(f"a step from {after} to {sequence} does not follow")
        payload = envelope["payload"]
        for part in payload["parts"]:
            if part["index"] == len(self._parts):
                self._parts.append(dom.Element({"data-part": part["kind"]}))
            self._parts[part["index"]].patch(part["ops"])
        self._sources.patch(payload.get("sources", []))
        self.cursor = sequence
        if envelope["kind"] == "end":
            self.status, self.reason = payload["status"], payload["reason"] or ""

    def seen_by(self, tab: str) -> Sighting:
        texts = [it for it in self._parts if it.attrs.get("data-part") == "text"]
        others = [it for it in (*self._parts, self._sources) if it not in texts]
        text, rest = ("".join(it.text for it in some) for some in (texts, others))
        seen = Sighting(tab, self.id, self.cursor, self.status, self.reason, text, rest)
        is_plain = any(any(it.find("class", "plain")) for it in texts)
        return seen._replace(is_plain=is_plain)


class Tab:
    def __init__(self, name: str, line: Line, evidence: Evidence) -> None:
        self.name = name
        self.path = "/"
        self.line = line
        self._evidence = evidence

    @property
    def answer(self) -> Answer:
        return self._answers[-1]

    @property
    def question(self) -> str:
        *_, last = self._page.find("data-role", "user")
        return next(last.find("data-part", "text")).text.strip()

    @property
    def ask_now(self) -> str:
        """The address of that button, if a queued message waits for the user."""
        held = self._page.find("class", "held")
        buttons = (button for it in held for button in it.find("form", "composer"))
        return next((button.attrs["formaction"] for button in buttons), "")

    def field(self, name: str) -> str:
        return next(self._page.find("name", name)).attrs["value"]

    def open(self, path: str) -> None:
        self._show(self.line.request("GET", path))

    def submit(self, path: str, form: dict[str, str]) -> None:
        self._show(self.line.request("POST", path, data=form))

    def follow(self) -> Iterator[None]:
        """Read the last answer to its end, and yield after each record or failure."""
        has_patience = self._evidence.patience()
        for _ in self._reconnecting():
            if not has_patience():
                raise BrokenPromiseError("never_ended", f"answer {self.answer.id}")
            yield

    def _reconnecting(self) -> Iterator[None]:
        while self.answer.status == "streaming":
            url = f"{self.answer.stream}&cursor={self.answer.cursor}"
            with self.line.open("GET", url) as response:
                yield from self._read(response) if response else ()
            if self.answer.status == "streaming":
                time.sleep(BACKOFF_SECONDS)
                yield

    def _read(self, response: httpx.Response) -> Iterator[None]:
        self._evidence.note("reading", "resumed" if self.answer.cursor else "begun")
        answer = self.answer
        for data in self.line.records(response):
            if data and not self._take(json.loads(data)):
                return
            yield
            if self.answer is not answer:  # a page has been loaded meanwhile
                return

    def _take(self, envelope: dict[str, Any]) -> bool:
        """Act on it, and say whether more will follow."""
        answer = self.answer
        kind: str = envelope["kind"]
        self._evidence.note("reading", kind)
        if kind in ("patch", "end"):
            try:
                answer.apply(envelope)
            except ValueError as misfit:
                detail = f"answer {answer.id} at cursor {answer.cursor}: {misfit}"
                raise BrokenPromiseError("patch_does_not_fit", detail) from None
            seen = answer.seen_by(self.name)._replace(waited=self.line.waited)
            self._evidence.sightings.append(seen)
        elif kind == "reset":
            self.open(f"{self.path}?at={answer.id}")
        return kind == "patch"

    def _show(self, response: httpx.Response) -> None:
        self.path, self._page = response.url.path, dom.parse(response.text)
        self._answers = [Answer(a) for a in self._page.find("data-role", "assistant")]
        self._evidence.note("reading", "page")
        self._evidence.sightings += [a.seen_by(self.name) for a in self._answers]
