"""Probes for load balancers and monitoring. `PublicUrlMiddleware` routes them."""

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from chatapp.live.application import runtime_of


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """The process is alive. A restart would not mend a database, so none is asked."""
    return plain("ok")


@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    runtime = runtime_of(request)
    if not runtime.admission.is_open:
        return plain("shutting down", 503)
    if runtime.writes.is_failing:
        return plain("writes are failing", 503)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return plain("the database is away", 503)
    return plain("ready")


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    token, offered = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    if not (token and constant_time_compare(offered, f"Bearer {token}")):
        return plain("Set CHAT_METRICS_TOKEN, and send it as a bearer token.", 403)
    return HttpResponse(generate_latest(), content_type=CONTENT_TYPE_LATEST)


def plain(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(f"{text}\n", content_type="text/plain", status=status)
