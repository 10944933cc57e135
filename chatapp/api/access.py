"""The way into the API, which takes a key and never a cookie."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils import timezone, translation
from django.views.decorators.csrf import csrf_exempt

from chatapp.api import errors
from chatapp.api.errors import ApiError
from chatapp.api_keys import keys
from chatapp.api_keys.models import Key
from chatapp.live.admission import NoRoomError
from chatapp.spending.allowances import OverLimitError
from chatapp.web.wording import NO_ROOM

P = ParamSpec("P")
KeyedView = Callable[Concatenate[HttpRequest, Key, P], HttpResponse]
View = Callable[..., HttpResponse]


def api_view(*methods: str) -> Callable[[KeyedView[P]], View]:
    """Gives a view its caller's key, and gives each refusal OpenAI's shape."""

    def decorate(view: KeyedView[P]) -> View:
        @wraps(view)
        def guarded(
            request: HttpRequest, *args: P.args, **kwargs: P.kwargs
        ) -> HttpResponse:
            with translation.override("en"), timezone.override("UTC"):
                try:
                    key = _key_of(request)
                    if methods and request.method not in methods:
                        return _not_allowed(methods)
                    return view(request, key, *args, **kwargs)
                except ApiError as error:
                    return error.as_response()
                except PermissionDenied:  # disabled since the request came in
                    return errors.bad_key().as_response()
                except OverLimitError as error:
                    return errors.over_limit(error.status).as_response()
                except NoRoomError:
                    busy = errors.for_now(503, "server_busy", str(NO_ROOM))
                    return busy.as_response()

        return login_not_required(csrf_exempt(guarded))

    return decorate


def _not_allowed(methods: Sequence[str]) -> HttpResponse:
    message = f"This address takes {' or '.join(methods)}."
    response = ApiError(405, "method_not_allowed", message).as_response()
    response["Allow"] = ", ".join(methods)
    return response


def _key_of(request: HttpRequest) -> Key:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    key = keys.find(secret.strip()) if scheme.lower() == "bearer" else None
    if key is None:
        raise errors.bad_key()
    if not keys.admits(key.owner_id):
        raise ApiError(
            403, "api_closed", "An admin has closed the API to this account."
        )
    return key
