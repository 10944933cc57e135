"""From a provider's many ways to fail, to a reason and whether to ask again."""

import logging
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from streaming.providers.refusals import recognise
from streaming.reasons import Reason, StreamError

logger = logging.getLogger(__name__)

_BUSY = re.compile(r'overloaded|rate_limit|"code": ?429', re.IGNORECASE)
_BAD_REQUEST = re.compile(r'invalid_request_error|"(code|status)": ?(400|422)\b')
_BY_STATUS = {
    401: Reason.KEY_REFUSED,
    402: Reason.QUOTA_EXHAUSTED,
    403: Reason.KEY_REFUSED,
    404: Reason.MODEL_UNAVAILABLE,
    413: Reason.CONTEXT_OVERFLOW,
    429: Reason.RATE_LIMITED,
    529: Reason.RATE_LIMITED,
}


def refusal(status: int, headers: Mapping[str, str], body: str) -> StreamError:
    """An HTTP error in place of the stream."""
    logger.warning("a provider refused a request", extra={"http_status": status})
    detail = f"HTTP {status}: {body}"
    error = None if status in (401, 402) else _known(body, detail)
    if error is None:
        error = StreamError(_BY_STATUS.get(status, Reason.UPSTREAM_ERROR), detail)
    if error.reason in (Reason.UPSTREAM_ERROR, Reason.RATE_LIMITED):
        error.is_bad_request = status in (400, 422)
        if status in (408, 409, 429) or status >= 500:
            error.retry_after = _wait(headers)
    return error


def reported(body: str) -> StreamError:
    """An error inside a stream that began well."""
    error = _known(body, body)
    if error is None and _BUSY.search(body):
        return StreamError(Reason.RATE_LIMITED, body, retry_after=0)
    error = error or StreamError(Reason.UPSTREAM_ERROR, body)
    if error.reason is Reason.UPSTREAM_ERROR:
        error.is_bad_request = bool(_BAD_REQUEST.search(body))
    return error


def _known(body: str, detail: str) -> StreamError | None:
    if not (known := recognise(body)):
        return None
    error = StreamError(known.reason, detail)
    error.remedy = known.remedy
    return error


def _wait(headers: Mapping[str, str]) -> float | None:
    if headers.get("x-should-retry") == "false":
        return None
    with suppress(ValueError):
        return max(0, float(headers.get("retry-after-ms", "")) / 1000)
    after = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(after))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(after).timestamp() - time.time())
    return 0
