"""Why an answer or a stream ended early: one vocabulary for logs, rows and pages."""

from enum import StrEnum

from streaming.remedies import Remedy


class Reason(StrEnum):
    USER_CANCEL = "user_cancel"
    ADMIN_CANCEL = "admin_cancel"

    LENGTH = "length"
    CONTENT_FILTER = "content_filter"
    DEADLINE = "deadline"
    RATE_LIMITED = "rate_limited"
    QUOTA_EXHAUSTED = "quota_exhausted"
    CONTEXT_OVERFLOW = "context_overflow"
    IMAGES_REFUSED = "images_refused"
    TOO_MANY_IMAGES = "too_many_images"
    NO_ANSWER = "no_answer"
    INVALID_OUTPUT = "invalid_output"
    TOO_MANY_ROUNDS = "too_many_rounds"
    OVER_BUDGET = "over_budget"
    KEY_REFUSED = "key_refused"
    MODEL_UNAVAILABLE = "model_unavailable"
    UPSTREAM_UNREACHABLE = "upstream_unreachable"
    UPSTREAM_ERROR = "upstream_error"
    UPSTREAM_CLOSED = "upstream_closed"

    INVALID_UTF8 = "invalid_utf8"
    OVERSIZED_RECORD = "oversized_record"
    TRUNCATED_RECORD = "truncated_record"
    SCHEMA_REJECTED = "schema_rejected"
    SEQUENCE_GAP = "sequence_gap"

    STORAGE_ERROR = "storage_error"
    SERVER_ERROR = "server_error"
    SERVER_SHUTDOWN = "server_shutdown"
    SERVER_LOST = "server_lost"


class StreamError(Exception):
    """A stream cannot go on.

    `detail` may quote a provider, so it is for admins, and never for logs or
    users. `retry_after` is the least wait before asking again, or None when
    asking again would not help.
    """

    def __init__(
        self, reason: Reason, detail: str = "", *, retry_after: float | None = None
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.detail = detail
        self.retry_after = retry_after
        self.request_id = ""  # the provider's, for a request that it refused
        self.remedy: Remedy | None = None  # for a refusal that we know
        self.is_bad_request = False  # so a plainer one may be taken
