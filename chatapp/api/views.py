"""The routes under /v1/."""

import sys
from functools import partial

from django.http import HttpRequest, HttpResponse

from chatapp.api import bodies, errors, history, model_ids
from chatapp.api.access import api_view
from chatapp.api.delivery import Delivery, json_response
from chatapp.api.endings import standing_of
from chatapp.api.errors import ApiError
from chatapp.api.models import ApiRequest, Protocol
from chatapp.api.replies.base import Reply
from chatapp.api.replies.chat import ChatReply
from chatapp.api.replies.responses import ResponsesReply
from chatapp.api.starting import Posted, start
from chatapp.api_keys.keys import KeyTicket
from chatapp.api_keys.models import Key
from chatapp.catalog.menu import Menu
from chatapp.chat import deletion
from chatapp.chat.ending import end_answer
from chatapp.chat.log import UnreadableError
from chatapp.chat.models import reference
from chatapp.limits import API_STATUS_SECONDS
from chatapp.live.application import runtime_of
from chatapp.live.handoff import hand_off
from chatapp.web import errors as page_errors
from streaming.reasons import Reason


@api_view("GET")
def models(request: HttpRequest, key: Key) -> HttpResponse:
    offers = model_ids.by_id(Menu(key.owner))
    listed = [model_ids.as_json(id_, offer) for id_, offer in offers.items()]
    return json_response({"object": "list", "data": listed})


@api_view("GET")
def model(request: HttpRequest, key: Key, model_id: str) -> HttpResponse:
    offer = model_ids.find(Menu(key.owner), model_id)
    return json_response(model_ids.as_json(model_id, offer))


@api_view("POST")
def complete_chat(request: HttpRequest, key: Key) -> HttpResponse:
    posted = _posted(request, key, Protocol.CHAT)
    stored = start(runtime_of(request), posted)
    reply = ChatReply(stored, wants_usage=posted.asked.wants_usage)
    return _deliver(request, posted, stored, reply)


@api_view("POST")
def create_response(request: HttpRequest, key: Key) -> HttpResponse:
    posted = _posted(request, key, Protocol.RESPONSES)
    stored = start(runtime_of(request), posted)
    reply = ResponsesReply(stored)
    if posted.asked.is_streamed or not posted.asked.is_background:
        return _deliver(request, posted, stored, reply)
    if stored.answer.cursor:  # a repeat, which gets what there is by now
        return _show(stored)
    return _about(stored, json_response(reply.begun()))


@api_view("GET", "DELETE")
def response(request: HttpRequest, key: Key, response_id: str) -> HttpResponse:
    stored = history.own_response(key.owner, response_id)
    if request.method == "DELETE":
        deletion.delete(stored.answer.conversation)
        return json_response({"id": response_id, "object": "response", "deleted": True})
    if request.GET.get("stream", "").lower() not in ("true", "1"):
        return _show(stored)
    reply = ResponsesReply(stored, _starting_after(request))
    readers, ticket = runtime_of(request).readers, KeyTicket(key.id, key.owner_id)
    delivery = Delivery(readers, ticket, stored, reply, is_resumed=True)
    return _about(stored, hand_off(request, delivery.streamed(status_seconds=0)))


@api_view("POST")
def cancel(request: HttpRequest, key: Key, response_id: str) -> HttpResponse:
    stored = history.own_response(key.owner, response_id)
    try:
        end_answer(stored.answer_id, Reason.USER_CANCEL)
    except page_errors.DATABASE_AWAY:
        runtime_of(request).keep_stop(stored.answer_id, Reason.USER_CANCEL)
        raise
    return _show(stored)


@api_view()
def unknown(request: HttpRequest, key: Key) -> HttpResponse:
    offered = "/v1/models, /v1/chat/completions and /v1/responses"
    raise ApiError(404, "unknown_url", f"Holdfast offers only {offered}.")


def server_error(request: HttpRequest) -> HttpResponse:
    """For the whole site, since Django takes only one."""
    if not request.path.startswith("/v1/"):
        return page_errors.server_error(request)
    if isinstance(sys.exception(), page_errors.DATABASE_AWAY):
        message = "The database is not available just now."
        return errors.for_now(503, "database_away", message).as_response()
    return ApiError(500, "server_error", "Something went wrong here.").as_response()


def _posted(request: HttpRequest, key: Key, protocol: Protocol) -> Posted:
    from chatapp.api.parsing import chat, responses  # pydantic is heavy, so only now

    body = bodies.read(request)
    parse = chat.parse if protocol is Protocol.CHAT else responses.parse
    idempotency_key = request.headers.get("Idempotency-Key", "")
    return Posted(key, protocol, parse(body.json), body.digest, idempotency_key)


def _deliver(
    request: HttpRequest, posted: Posted, stored: ApiRequest, reply: Reply
) -> HttpResponse:
    runtime, ticket = runtime_of(request), KeyTicket(posted.key.id, posted.key.owner_id)
    can_rejoin = bool(posted.idempotency_key)
    delivery = Delivery(runtime.readers, ticket, stored, reply, can_rejoin=can_rejoin)
    # A background caller needs the id at once.
    wait = 0 if posted.asked.is_background else API_STATUS_SECONDS
    body = delivery.streamed(wait) if posted.asked.is_streamed else delivery.whole()
    stop = None if posted.outlives_caller else partial(runtime.stop, stored.answer_id)
    return _about(stored, hand_off(request, body, stop))


def _show(stored: ApiRequest) -> HttpResponse:
    try:
        standing = standing_of(stored.answer_id)
    except UnreadableError:
        raise errors.no_response(stored.public_id) from None
    return _about(stored, json_response(ResponsesReply(stored).whole(standing)))


def _about(stored: ApiRequest, response: HttpResponse) -> HttpResponse:
    """SDKs show this header with an error, and an admin finds the answer by it."""
    response["X-Request-Id"] = reference(stored.answer_id)
    return response


def _starting_after(request: HttpRequest) -> int:
    try:
        return int(request.GET.get("starting_after", -1))
    except ValueError:
        message = "'starting_after' must be an event's sequence_number."
        raise errors.invalid("starting_after", message) from None
