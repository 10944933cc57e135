"""The one shape of every record that goes to a browser."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from streaming import limits, sse

Kind = Literal["patch", "end", "reset", "poll"]


@dataclass(frozen=True)
class Envelope:
    """Turns the page at cursor `after` into the page at `sequence`."""

    stream_id: int
    after: int
    sequence: int
    kind: Kind
    payload: dict[str, Any]

    @classmethod
    def reset(cls, stream_id: int, cursor: int, cause: str) -> "Envelope":
        return cls(stream_id, cursor, cursor, "reset", {"cause": cause})

    @classmethod
    def poll(cls, stream_id: int, cursor: int) -> "Envelope":
        delay = {"delayMs": round(limits.POLL_SECONDS * 1000)}
        return cls(stream_id, cursor, cursor, "poll", delay)

    def encode(self) -> bytes:
        fields = {
            "protocolVersion": limits.PROTOCOL_VERSION,
            "streamId": str(self.stream_id),
            "after": self.after,
            "sequence": self.sequence,
            "kind": self.kind,
            "payload": self.payload,
        }
        return sse.encode(json.dumps(fields, ensure_ascii=False, separators=(",", ":")))
