"""Answering a form that arrives twice, as after a double click or a lost reply.

Django masks the CSRF token afresh for each page. So two POSTs with the same fields
are the same page's form, sent again, and the second gets the first one's outcome.

This wraps a view, and is no middleware, because a browser abandons its first
request. Under ASGI the view then runs to its end, but the middleware may not.
"""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.contrib.messages.storage.base import Message
from django.contrib.sessions.backends.db import SessionStore
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.template.response import SimpleTemplateResponse
from django.utils.crypto import salted_hmac

REPEAT_SECONDS = 60  # longer than a connection test, and than a user waits for a reply
_POLL_SECONDS = 0.1
_RUNNING = "running"

View = Callable[..., Any]


class Outcome(NamedTuple):
    response: HttpResponse
    messages: list[Message]
    # Only if the view replaced the session: the browser may have missed its cookie.
    session_key: str | None


def once_per_form(view: View) -> View:
    """Use it inside the CSRF check, which ties the form to its browser."""

    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if len(request.POST.get("csrfmiddlewaretoken", "")) != CSRF_TOKEN_LENGTH:
            return view(request, *args, **kwargs)  # no page sent this
        key = _key(request.get_full_path(), sorted(request.POST.lists()))
        if earlier := _claim(key):
            return _replay(request, earlier)
        _forget_previous_form(request, key)

        outcome = None
        try:
            session_key, waiting = request.session.session_key, len(_peek(request))
            response = view(request, *args, **kwargs)
            if _is_success(response):
                said = _peek(request)[waiting:]
                new_session = _save_session(request, session_key)
                outcome = Outcome(response, said, new_session)
            return response
        finally:
            if outcome:
                cache.set(key, outcome, REPEAT_SECONDS)
            else:
                cache.delete(key)  # it changed nothing, so it may be tried again

    return wrapper


def once_per_form_despite_sign_out(view: View) -> View:
    """For a view that ends its user's session, which the repeat still names."""
    return login_not_required(once_per_form(login_required(view)))


def _key(*facts: object) -> str:
    """Keyed, since a form can hold a password."""
    return salted_hmac("holdfast.repeats", repr(facts), algorithm="sha256").hexdigest()


def _claim(key: str) -> Outcome | None:
    """None if this request is to run the view. If another one is, wait for it."""
    deadline = time.monotonic() + REPEAT_SECONDS
    while time.monotonic() < deadline:
        found = cache.get(key)
        if isinstance(found, Outcome):
            return found
        if found is None and cache.add(key, _RUNNING, REPEAT_SECONDS):
            break
        time.sleep(_POLL_SECONDS)
    return None


def _forget_previous_form(request: HttpRequest, key: str) -> None:
    """Disable, Enable, Disable is three wishes, even from one page."""
    browser = _key(request.META.get("CSRF_COOKIE"))
    if (previous := cache.get(browser)) not in (None, key):
        cache.delete(previous)
    cache.set(browser, key, REPEAT_SECONDS)


def _is_success(response: HttpResponse) -> bool:
    """A redirect, or the page with which one of the admin's popups closes itself."""
    if isinstance(response, SimpleTemplateResponse):
        is_closing = "popup_response_data" in (response.context_data or {})
        return is_closing and response.render().status_code == 200
    return response.status_code == 302


def _peek(request: HttpRequest) -> list[Message]:
    storage: Any = messages.get_messages(request)
    was_used, waiting = storage.used, list(storage)
    storage.used = was_used
    return waiting


def _save_session(request: HttpRequest, old_key: str | None) -> str | None:
    """Now, since the repeat may be answered first. Gives its key, if that is new."""
    session = request.session
    if session.modified and not session.is_empty():
        session.save()
    return session.session_key if session.session_key != old_key else None


def _replay(request: HttpRequest, outcome: Outcome) -> HttpResponse:
    if outcome.session_key and request.session.exists(outcome.session_key):
        request.session = SessionStore(outcome.session_key)
        request.session.modified = True
    waiting = _peek(request)
    for message in outcome.messages:
        if message not in waiting:
            messages.add_message(request, message.level, message.message)
    return outcome.response
