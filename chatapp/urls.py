from django.contrib import admin
from django.urls import include, path

from chatapp.chat.calls import Decision
from chatapp.web import (
    account,
    answers,
    api_keys,
    asking,
    attachments,
    chat_list,
    comparing,
    connect,
    conversations,
    diagrams,
    exports,
    feedback,
    imports,
    preferences,
    projects,
    queued,
    saved_prompts,
    sharing,
)

_CHAT = "chats/<uuid:conversation_id>/"
_FILE = "attachments/<uuid:attachment_id>/"
_QUEUED = f"{_CHAT}queued/<int:queued_id>/"
_SHARED = "shared/<uuid:link_id>/"
_SHARED_FILE = f"{_SHARED}files/<uuid:attachment_id>/"
_PROJECT = "projects/<uuid:project_id>/"
_CALL = "answers/<int:answer_id>/calls/<int:number>/"
_DECISIONS = {
    "allow": Decision.ALLOW,
    "allow-for-chat": Decision.ALLOW_FOR_CHAT,
    "deny": Decision.DENY,
}

urlpatterns = [
    path("", conversations.chat, name="new-chat"),
    path(_CHAT, conversations.chat, name="chat"),
    path(f"{_CHAT}options/", conversations.options, name="options"),
    path(f"{_CHAT}delete/", conversations.delete, name="delete"),
    path(f"{_CHAT}export/", exports.markdown, name="export-chat"),
    path(f"{_QUEUED}edit/", queued.edit, name="edit-queued"),
    path(f"{_QUEUED}send/", asking.send_queued, name="send-queued"),
    path(f"{_QUEUED}withdraw/", queued.withdraw, name="withdraw-queued"),
    path("chats/move/", projects.move_chats, name="move-chats"),
    path(f"{_CHAT}rename/", chat_list.rename, name="rename"),
    path(f"{_CHAT}pin/", chat_list.pin, {"pinned": True}, name="pin"),
    path(f"{_CHAT}unpin/", chat_list.pin, {"pinned": False}, name="unpin"),
    path("chats/chosen/move/", chat_list.move_chosen, name="move-chosen"),
    path("chats/chosen/delete/", chat_list.delete_chosen, name="delete-chosen"),
    path("projects/new/", projects.new, name="new-project"),
    path(_PROJECT, conversations.chat, name="project"),
    path(f"{_PROJECT}edit/", projects.edit, name="edit-project"),
    path(f"{_PROJECT}delete/", projects.delete, name="delete-project"),
    path(
        f"{_PROJECT}files/<uuid:file_id>/remove/",
        projects.remove_file,
        name="remove-file",
    ),
    path("search/", conversations.search, name="search"),
    path("diagrams/", diagrams.draw, name="diagram"),
    path("export/", exports.everything, name="export"),
    path("export/zip/", exports.everything_zipped, name="export-zip"),
    path("settings/", preferences.edit, {"section": "general"}, name="settings"),
    path(
        "settings/instructions/",
        preferences.edit,
        {"section": "instructions"},
        name="settings-instructions",
    ),
    path("settings/prompts/", saved_prompts.section, name="settings-prompts"),
    path("settings/prompts/<uuid:prompt_id>/", saved_prompts.edit, name="saved-prompt"),
    path("settings/data/", account.data, name="settings-data"),
    path("settings/data/imports/<uuid:import_id>/", imports.upload, name="import"),
    path(
        "settings/data/imports/<uuid:import_id>/undo/", imports.undo, name="undo-import"
    ),
    path("settings/keys/", api_keys.section, name="settings-keys"),
    path("settings/keys/<uuid:key_id>/revoke/", api_keys.revoke, name="revoke-key"),
    path("settings/usage/", account.usage, name="settings-usage"),
    path("prompts/", saved_prompts.for_composer, name="saved-prompts"),
    path("connect/", connect.connect, name="connect"),
    path("local-model/", conversations.local_model, name="local-model"),
    path("attachments/", attachments.upload, name="upload"),
    path(_FILE, attachments.fetch, name="attachment"),
    path(f"{_FILE}text/", attachments.text, name="attachment-text"),
    path(f"{_FILE}pictures/<int:page>/", attachments.fetch, name="attachment-picture"),
    path("messages/<int:message_id>/source/", exports.source, name="source"),
    path("questions/<int:question_id>/edit/", asking.edit, name="edit"),
    path("answers/<int:answer_id>/stream/", answers.stream, name="stream"),
    path("answers/<int:answer_id>/stop/", answers.stop, name="stop"),
    path("answers/<int:answer_id>/retry/", asking.retry, name="retry"),
    path("answers/<int:answer_id>/continue/", asking.continue_, name="continue"),
    path("answers/<int:answer_id>/rate/<slug:rating>/", feedback.rate, name="rate"),
    path("answers/<int:answer_id>/compare/", comparing.compare, name="compare"),
    path("answers/<int:answer_id>/keep/", comparing.keep, name="keep"),
    path("answers/<int:answer_id>/report/", feedback.report, name="report"),
    path("answers/<int:answer_id>/result.<slug:kind>", exports.result, name="result"),
    *(
        path(f"{_CALL}{name}/", asking.decide, {"decision": decision}, name=name)
        for name, decision in _DECISIONS.items()
    ),
    path("messages/<int:message_id>/share/", sharing.share, name="share"),
    path("settings/links/", sharing.section, name="settings-links"),
    path("settings/links/<uuid:link_id>/", sharing.details, name="link"),
    path("settings/links/<uuid:link_id>/revoke/", sharing.revoke, name="revoke"),
    path(_SHARED, sharing.show, name="shared"),
    path(f"{_SHARED}copy/", sharing.copy, name="copy-shared"),
    path(
        f"{_SHARED}answers/<int:answer_id>/stream/",
        sharing.stream,
        name="shared-stream",
    ),
    path(_SHARED_FILE, sharing.file, name="shared-file"),
    path(f"{_SHARED_FILE}text/", sharing.text, name="shared-file-text"),
    path(f"{_SHARED_FILE}pictures/<int:page>/", sharing.file, name="shared-picture"),
    path("accounts/", account.overview, name="account"),
    path("accounts/delete/", account.delete, name="delete-account"),
    path("accounts/", include("chatapp.accounts.urls")),
    path("v1/", include("chatapp.api.urls")),
    path("admin/review/", include("chatapp.review.urls")),
    path("admin/", admin.site.urls),
]

handler500 = "chatapp.full_disk.server_error"
