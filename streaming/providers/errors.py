"""From a provider's many ways to fail, to a reason and whether to ask again."""

import logging
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from streaming.reasons import Reason, StreamError

logger = logging.getLogger(__name__)

# Error bodies come in too many shapes to parse, but their words are dependable.
_QUOTA = re.compile(
    r"insufficient_quota|credit.balance|(spend|usage)_limit_(exceeded|reached)"
    r"|specified API usage limits",
    re.IGNORECASE,
)
_OVERFLOW = re.compile(
    r"exceed_context_size|context size has been exceeded|prompt is too long"
    r"|context_length_exceeded|maximum context length"
    r"|input token count.{0,40}exceeds the maximum|sequence length is greater than",
    re.IGNORECASE,
)
_NO_IMAGES = re.compile(
    r"(support|accept)\w*.{0,30}(image|vision|multi-?modal)|not a multi-?modal"
    r"|(image|vision).{0,40}(not|only) supported|unknown variant .image_url",
    re.IGNORECASE,
)
_BUSY = re.compile(r'overloaded|rate_limit|"code": ?429', re.IGNORECASE)


def refusal(status: int, headers: Mapping[str, str], body: str) -> StreamError:
    """An HTTP error in place of the stream."""
    logger.warning("a provider refused a request", extra={"http_status": status})
    detail = f"HTTP {status}: {body}"
    if status == 402 or _QUOTA.search(body):
        return StreamError(Reason.QUOTA_EXHAUSTED, detail)
    if status in (429, 529):
        return StreamError(Reason.RATE_LIMITED, detail, retry_after=_wait(headers))
    if status == 413 or _OVERFLOW.search(body):
        return StreamError(Reason.CONTEXT_OVERFLOW, detail)
    if _NO_IMAGES.search(body):
        return StreamError(Reason.IMAGES_REFUSED, detail)
    if status in (401, 403):
        return StreamError(Reason.KEY_REFUSED, detail)
    if status == 404:
        return StreamError(Reason.MODEL_UNAVAILABLE, detail)
    wait = _wait(headers) if status in (408, 409) or status >= 500 else None
    return StreamError(Reason.UPSTREAM_ERROR, detail, retry_after=wait)


def reported(body: str) -> StreamError:
    """An error inside a stream that began well."""
    if _QUOTA.search(body):
        return StreamError(Reason.QUOTA_EXHAUSTED, body)
    if _OVERFLOW.search(body):
        return StreamError(Reason.CONTEXT_OVERFLOW, body)
    if _BUSY.search(body):
        return StreamError(Reason.RATE_LIMITED, body, retry_after=0)
    return StreamError(Reason.UPSTREAM_ERROR, body)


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
