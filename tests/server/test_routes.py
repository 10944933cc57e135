"""Every route, as each kind of visitor. A route with no rule here fails the test."""

import re
from fnmatch import fnmatch
from uuid import uuid4

import pytest
from django.apps import apps
from django.conf import settings
from django.urls import URLResolver, get_resolver, reverse

from chatapp.catalog import keys
from chatapp.catalog.models import ModelProfile, Provider, SearchEngine, ToolServer
from chatapp.chat import cases, files
from chatapp.importing.models import State
from chatapp.review.models import Read
from streaming.codec import encode
from streaming.deltas import ToolCall
from streaming.reasons import Reason
from tests.support.client import CSRF_TOKEN, Client, cookies_for
from tests.support.files import uploaded
from tests.support.history import chat
from tests.support.staff import admin_cookies, reviewer_cookies

WORDS, KEY = "Quetzalcoatl", "sk-never-shown"
PRIVATE = f"{WORDS} in private"  # what not even a link shows

ANYONE = {"stranger", "owner", "other", "reviewer", "admin"}
SIGNED_IN = ANYONE - {"stranger"}
OWNER, REVIEWERS, ADMIN, NOBODY = {"owner"}, {"reviewer", "admin"}, {"admin"}, set()

# Who gets in, by the route's name. The first pattern that fits applies.
RULES = [
    (ANYONE, "account_login account_signup set-password"),
    (ANYONE, "admin:login admin:logout signup-closed"),
    (NOBODY, "account_inactive"),  # only for whoever was just turned away
    (NOBODY, "setup openid_connect_*"),  # while an account exists, and with no provider
    (SIGNED_IN, "new-chat search export settings local-model upload account"),
    (SIGNED_IN, "account_logout delete-account account_change_password"),
    (SIGNED_IN, "socialaccount_login_cancelled new-project move-chats"),
    (OWNER, "chat options delete export-chat attachment source edit stream stop"),
    (OWNER, "attachment-* project edit-project delete-project remove-file"),
    (SIGNED_IN, "settings-* saved-prompts diagram move-chosen delete-chosen"),
    (OWNER, "rename pin unpin *-queued compare keep saved-prompt"),
    (SIGNED_IN, "import export-zip shared shared-* copy-shared"),
    (OWNER, "undo-import share link revoke"),
    (OWNER, "revoke-key"),
    (NOBODY, "api:*"),  # a cookie never opens them
    (OWNER, "retry continue rate report result allow* deny"),
    (REVIEWERS, "review:queue review:export-queue review:running review:answer"),
    (
        REVIEWERS,
        "review:stream review:stop review:chats review:transcript review:file*",
    ),
    (REVIEWERS, "review:export-chat review:dashboard review:export-table"),
    (REVIEWERS, "admin:index admin:password_change* admin:jsi18n"),
    (NOBODY, "admin:review_read_add admin:review_read_delete"),
    (NOBODY, "admin:spending_usagerecord_add admin:spending_usagerecord_delete"),
    (REVIEWERS, "admin:spending_usagerecord_*"),
    (NOBODY, "admin:*_policy_add admin:*_policy_delete"),
    (NOBODY, "admin:api_keys_key_add admin:api_keys_key_delete"),
    (ADMIN, "admin:*_policy_* admin:api_keys_key_*"),
    (ADMIN, "admin:accounts_user_* admin:auth_user_password_change admin:invite"),
    (ADMIN, "admin:password-links connect"),
    (ADMIN, "admin:auth_group_* admin:spending_allowance_* admin:review_read_*"),
    (ADMIN, "admin:catalog_provider_* admin:catalog_modelprofile_* admin:app_list"),
    (ADMIN, "admin:catalog_toolserver_* admin:catalog_searchengine_*"),
    (NOBODY, "admin:autocomplete admin:view_on_site"),  # nothing uses them
]
# Django's own, with no name: each only redirects to a named route, or gives a 404.
UNNAMED = {"<path:object_id>/", "(?P<url>.*)$"}


def routes(patterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else prefix
            yield from routes(pattern.url_patterns, inner)
        elif pattern.name or str(pattern.pattern) not in UNNAMED:
            yield f"{prefix}{pattern.name}", list(pattern.pattern.regex.groupindex)


def rule_for(name):
    for who, patterns in RULES:
        if any(fnmatch(name, pattern) for pattern in patterns.split()):
            return who
    pytest.fail(f"State in RULES who may use the route {name}.")


@pytest.fixture
def arguments(database):
    """Alice's chat, with WORDS wherever a user's words can be."""
    conversation = chat(WORDS, WORDS, reason=Reason.LENGTH)
    question, answer = conversation.messages.order_by("id")
    owner = conversation.owner
    owner.instructions = PRIVATE
    owner.save()
    file = files.store_upload(owner, f"{WORDS}.txt", uploaded(WORDS.encode()))
    file.picture_path(1).write_bytes(WORDS.encode())
    conversation.project = project = owner.projects.create(
        name=PRIVATE, instructions=PRIVATE
    )
    conversation.save()
    project.files.add(file)
    question.attachments.add(file)
    cases.report(answer.id, PRIVATE)
    answer.parts = [{"kind": "data", "text": f'"{WORDS}"'}]
    answer.status, answer.reason, answer.detail = "complete", "", PRIVATE
    answer.save()
    ids = dict.fromkeys(["request_id", "request_key"], conversation.id)
    queued = conversation.queued.create(
        after=answer, text=PRIVATE, refusal="empty", **ids
    )
    calling = chat("Hi", "Hello").messages.latest("id")
    calling.parts = [encode(ToolCall(f'"{WORDS}"', 0))]
    calling.save()
    calling.calls.create(number=0, state="done", result=WORDS)
    provider = Provider.objects.create(
        name="own",
        base_url="http://127.0.0.1",
        sealed_key=keys.seal(KEY),
        is_enabled=False,
    )
    ModelProfile.objects.create(provider=provider, name="gamma")
    ToolServer.objects.create(
        name="wiki", sealed_headers=keys.seal(KEY), is_enabled=False
    )
    SearchEngine.objects.create(sealed_key=keys.seal(KEY), is_enabled=False)
    apps.get_model("spending.Allowance").objects.create(user=owner)
    Read.objects.create(reader="rita", route="search")
    run = owner.imports.create(name=WORDS, state=State.ENDED)
    return {
        "conversation_id": conversation.id,
        "answer_id": answer.id,
        "question_id": question.id,
        "message_id": answer.id,
        "attachment_id": file.id,
        "file_id": file.id,
        "project_id": project.id,
        "queued_id": queued.id,
        "prompt_id": owner.saved_prompts.create(name=WORDS, text=WORDS).id,
        "link_id": owner.links.create(message=answer).id,
        "spare_link_id": owner.links.create(message=question).id,
        "harmless_link_id": owner.links.create(message=calling.parent).id,
        "import_id": run.id,
        "key_id": owner.api_keys.create(id=uuid4(), name="Script").id,
        "model_id": "alpha",
        "response_id": "resp_1",
        "page": 1,
        "id": owner.id,
        "number": 0,
        "calling_id": calling.id,
        "kind": "json",
        "rating": "good",
        "name": "user",
        "token": "x",
        "batch": conversation.id,
        "uidb64": "x",
        "provider_id": "sso",
        "app_label": "catalog",
        "content_type_id": 1,
        "object_id": 1,
    }


def address(name, wanted, arguments):
    given = {argument: arguments[argument] for argument in wanted}
    if "number" in given:
        given["answer_id"] = arguments["calling_id"]
    if name == "revoke":
        given["link_id"] = arguments["spare_link_id"]
    if match := re.match(r"admin:(catalog|spending)_([a-z]+)_.*", name):
        newest = apps.get_model(*match.groups()).objects.order_by("id")
        row = newest.filter(name="own") if match[2] == "provider" else newest
        given = dict.fromkeys(given, row.last().id)
    if name.startswith("admin:api_keys_key"):
        given = dict.fromkeys(given, arguments["key_id"])
    if name == "copy-shared":  # a copy would put the words into its reader's own pages
        given["link_id"] = arguments["harmless_link_id"]
    return reverse(name, kwargs=given) + ("?cursor=0" if "stream" in name else "")


def is_refusal(response):
    to_sign_in = "/login/" in response.headers.get("Location", "")
    return response.status_code in (401, 403, 404) or to_sign_in


def test_each_route_admits_only_those_that_its_rule_names(
    arguments,
    serve,
):
    server = serve(CHAT_DATA_DIR=settings.DATA_DIR)
    cookies = {
        "stranger": {"csrftoken": CSRF_TOKEN},
        "other": cookies_for("bob"),
        "reviewer": reviewer_cookies(),
        "admin": admin_cookies(),
        "owner": cookies_for("alice"),  # last, since she may delete what the others try
    }
    clients = {who: Client(server.url, its).http for who, its in cookies.items()}
    wrong = []
    for name, wanted in routes(get_resolver().url_patterns):
        allowed, url = rule_for(name), address(name, wanted, arguments)
        if name in ("admin:login", "admin:logout"):
            continue  # one only leads to our own, and the other would sign us out
        for who, client in clients.items():
            reads = Read.objects.count()
            replies = [client.get(url, follow_redirects=False)]
            if who not in allowed or replies[0].status_code == 405:
                replies.append(client.post(url, follow_redirects=False))
            replies = [reply for reply in replies if reply.status_code != 405]
            if any(is_refusal(reply) == (who in allowed) for reply in replies):
                wrong.append((name, who, [reply.status_code for reply in replies]))
            text = "".join(reply.text + str(reply.headers) for reply in replies)
            is_logged = who in REVIEWERS and Read.objects.count() > reads
            is_shared = who in SIGNED_IN and fnmatch(name, "shared*")
            may_read = who == "owner" or is_logged or is_shared
            if (
                KEY in text
                or (WORDS in text and not may_read)
                or (PRIVATE in text and is_shared)
            ):
                wrong.append((name, who, "leaks"))
            if not replies or any(reply.status_code >= 500 for reply in replies):
                wrong.append((name, who, "fails"))
    assert not wrong, "\n".join(map(str, wrong))
    logged = set(Read.objects.values_list("route", flat=True))
    assert logged >= {"queue", "list", "transcript", "stream", "file", "export"}
    assert "Traceback" not in server.output


def test_a_route_with_no_rule_fails():
    with pytest.raises(pytest.fail.Exception, match="State in RULES"):
        rule_for("admin:chat_message_changelist")
