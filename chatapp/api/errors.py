"""Errors in OpenAI's shape, each of which tells the SDK whether to ask again."""

import math
from dataclasses import dataclass, field

from django.http import JsonResponse
from django.utils import timezone

from chatapp import limits
from chatapp.api.asked import Json
from chatapp.spending.allowances import LimitStatus
from chatapp.web import allowance

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


@dataclass(eq=False)
class ApiError(Exception):
    status: int
    code: str
    message: str
    param: str | None = None
    retry_after: float | None = None
    may_retry: bool = False  # the SDK would repeat a 409, a 429 or any 5xx
    more: Json = field(default_factory=dict)

    def as_json(self) -> Json:
        usual = "server_error" if self.status >= 500 else "invalid_request_error"
        return {
            "message": self.message,
            "type": _TYPES.get(self.status, usual),
            "param": self.param,
            "code": self.code,
            **self.more,
        }

    def as_response(self) -> JsonResponse:
        headers = {"X-Should-Retry": "true" if self.may_retry else "false"}
        if self.retry_after is not None:
            headers["Retry-After"] = str(max(1, math.ceil(self.retry_after)))
        if self.status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        body = {"error": self.as_json()}
        return JsonResponse(body, status=self.status, headers=headers)


def invalid(param: str | None, message: str) -> ApiError:
    return ApiError(400, "invalid_value", message, param)


def unsupported(param: str, why: str = "Holdfast does not support it") -> ApiError:
    message = f"Cannot honour '{param}': {why}."
    return ApiError(400, "unsupported_parameter", message, param)


def for_now(status: int, code: str, message: str) -> ApiError:
    wait = limits.API_RETRY_SECONDS
    return ApiError(status, code, message, retry_after=wait, may_retry=True)


def bad_key() -> ApiError:
    advice = "Send a key from Settings, as 'Authorization: Bearer KEY'."
    message = f"The key is missing, unknown or revoked. {advice}"
    return ApiError(401, "invalid_api_key", message)


def no_response(public_id: str, param: str | None = None) -> ApiError:
    message = f"There is no response with the id '{public_id[:100]}'."
    return ApiError(404, "not_found", message, param)


def too_large() -> ApiError:
    most = limits.API_REQUEST_BYTES // 2**20
    return ApiError(413, "request_too_large", f"A request may be at most {most} MiB.")


def over_limit(status: LimitStatus) -> ApiError:
    """Asking again soon helps only if the limit is on pace, or is held for answers."""
    message, lifts_at = allowance.refusal(status), status.lifts_at
    wait = (lifts_at - timezone.now()).total_seconds() if lifts_at else None
    if not status.limit or (status.is_budget and lifts_at):
        return ApiError(429, "insufficient_quota", message, retry_after=wait)
    wait = limits.API_RETRY_SECONDS if wait is None else wait
    return ApiError(429, "rate_limit_exceeded", message, None, wait, may_retry=True)
