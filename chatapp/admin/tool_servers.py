"""MCP servers that admins add."""

import json
import re
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.validators import URLValidator
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from chatapp.admin.catalog import Testable
from chatapp.admin.catalog_forms import ChangesOnlyForm, GroupCheckboxes
from chatapp.catalog import keys, toolbox
from chatapp.catalog.models import ToolServer
from streaming.reasons import Reason, StreamError

_HEADER = re.compile(r"([A-Za-z0-9_-]+)\s*:\s*([!-~][ -~]*)")


class ToolServerForm(ChangesOnlyForm):
    headers = forms.CharField(
        label=_("Headers"),
        required=False,
        widget=forms.Textarea(
            {"rows": 3, "autocomplete": "off", "spellcheck": "false"}
        ),
        help_text=_(
            "One a line, such as “Authorization: Bearer …”. They are stored encrypted, "
            "and never shown again. Leave this blank to keep the stored ones."
        ),
    )
    drop_headers = forms.BooleanField(
        label=_("Remove the stored headers"), required=False
    )

    class Meta:
        widgets = {"groups": GroupCheckboxes, "safe": forms.Textarea({"rows": 3})}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if any(server.prefix == f"{name}__" for server in settings.MCP_SERVERS):
            raise forms.ValidationError(
                gettext("A server in CHAT_MCP_CONFIG has that name.")
            )
        return name

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if "@" in url:
            raise forms.ValidationError(gettext("Keep passwords out of the URL."))
        if not re.fullmatch(r"https?://[^\s/?#]+\S*", url):
            raise forms.ValidationError(URLValidator.message)
        return url

    def clean_headers(self) -> dict[str, str]:
        lines = filter(None, map(str.strip, self.cleaned_data["headers"].splitlines()))
        found = [_HEADER.fullmatch(line) for line in lines]
        if not all(found):
            advice = gettext("Each line must be a name, a colon and a value, in ASCII.")
            raise forms.ValidationError(advice)
        return {header[1]: header[2] for header in found if header}

    def clean(self) -> None:
        super().clean()
        data, row = self.cleaned_data, self.instance
        if data.get("headers"):
            row.sealed_headers = keys.seal(json.dumps(data["headers"]))
        elif data.get("drop_headers"):
            row.sealed_headers = ""
        elif row.sealed_headers and data.get("url", row.url) != row.url:
            # Or whoever may edit this could have them sent to a server of theirs.
            self.add_error(
                "headers", gettext("For a new URL, enter the headers again.")
            )
        if data.get("is_for_everyone") and data.get("groups"):
            advice = gettext("To open it to everyone, untick its groups too.")
            self.add_error("is_for_everyone", advice)


@admin.register(ToolServer)
class ToolServers(Testable):
    form = ToolServerForm
    list_display = ["name", "url", "is_enabled", "is_for_everyone"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"is_for_everyone": True}

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        headers = ["headers", *(["drop_headers"] if obj and obj.sealed_headers else [])]
        return [
            "name",
            "url",
            *headers,
            "safe",
            "is_enabled",
            "is_for_everyone",
            "groups",
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["name"] if obj else []

    def test_connection(self, request: HttpRequest, row: ToolServer) -> str:
        if (server := row.as_server()) is None:
            raise StreamError(Reason.KEY_REFUSED, gettext("Enter its headers again."))
        listing = toolbox.listing_of(server)
        listing.wait()
        if listing.failure:
            raise StreamError(
                listing.failure, gettext("Check its URL and its headers.")
            )
        names = (tool.name.removeprefix(server.prefix) for tool in listing.last_good)
        return gettext("It works. Its tools: %s") % ", ".join(names)
