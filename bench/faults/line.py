"""One client's way to the site. It writes down each request that fails."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from bench.faults.evidence import BrokenPromiseError, Evidence, Failure, Stop, expect
from bench.faults.traps import Trap, Traps

BACKOFF_SECONDS = 0.25
_OWN_PAUSE_SECONDS = 0.1  # a reader that was away so long has kept itself waiting
_STREAM_BYTES = 3000  # about what an answer's stream carries


class Line:
    def __init__(
        self, name: str, http: httpx.Client, evidence: Evidence, traps: Traps
    ) -> None:
        self._name = name
        self._http = http
        self._evidence = evidence
        self._traps = traps
        self._waiting_since: float | None = None

    @property
    def waited(self) -> tuple[float, float] | None:
        """For the latest record, unless a trap may have held it up."""
        return (self._waiting_since, time.time()) if self._waiting_since else None

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Repeat the very same request until it gets through."""

        def attempt() -> httpx.Response | None:
            with self.open(method, path, **options) as response:
                if response:
                    response.read()
                    return response
            time.sleep(BACKOFF_SECONDS)
            return None

        failure = f"{self._name} cannot {method} {path}"
        return expect(attempt, "no_recovery", failure, self._evidence.patience())

    def stop(self, answer_id: int, path: str) -> None:
        self._evidence.note("actions", "stop")
        pressed = time.time()
        self.request("POST", path, headers={"Accept": "application/json"})
        self._evidence.stops.append(Stop(answer_id, pressed, time.time()))

    @contextmanager
    def open(
        self, method: str, path: str, **options: Any
    ) -> Iterator[httpx.Response | None]:
        """One try. It gives None, or ends the block early, if that fails."""
        began, response, failure = time.time(), None, ""
        request = self._http.build_request(method, path, **options)
        try:
            response = self._http.send(request, stream=True)
            failure = self._failure_in(response)
        except httpx.TransportError as error:
            failure = type(error).__name__
        try:
            yield None if failure else response
        except httpx.TransportError as error:
            failure = type(error).__name__
        finally:
            if response:
                response.close()
        if failure:
            self._evidence.note("errors", failure)
            what = f"{self._name} got {failure} from {method} {path}"
            failed = Failure(what, began, time.time(), is_500=failure == "500")
            self._evidence.failures.append(failed)

    def records(self, response: httpx.Response) -> Iterator[str]:
        """The data of each event, and a blank for each heartbeat."""
        rest = b""
        with self._traps.take() as trap:
            self._waiting_since = None if trap else time.time()
            for chunk in _through(trap, response.iter_bytes()):
                *records, rest = (rest + chunk).split(b"\n\n")
                for record in records:
                    taken_at = time.time()
                    yield record.decode().partition("data: ")[2]
                    if not trap and time.time() - taken_at > _OWN_PAUSE_SECONDS:
                        self._waiting_since = time.time()

    def _failure_in(self, response: httpx.Response) -> str:
        """A fault excuses a 5xx, but not a refusal or being signed out."""
        if response.url.path.startswith("/v1/") and _tells_of_its_answer(response):
            return ""
        if response.is_client_error or response.url.path.startswith("/accounts/"):
            detail = f"{self._name} got {response.status_code} from {response.url.path}"
            raise BrokenPromiseError("refused", detail)
        return "" if response.is_success else str(response.status_code)


def _tells_of_its_answer(response: httpx.Response) -> bool:
    """Such an error is how an answer with no words ends, or its replay has expired."""
    if response.is_success:
        return False
    body = response.read()
    return b'"text": ' in body or b"replay_expired" in body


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
