"""The search engine of the models whose providers have none."""

import asyncio
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import ImproperlyConfigured
from django.core.validators import URLValidator
from django.http import HttpRequest
from django.utils.translation import gettext

from chatapp.admin.catalog import Testable
from chatapp.admin.catalog_forms import KeyedForm
from chatapp.catalog.models import SearchEngine
from chatapp.config.tools import checked_search_url
from chatapp.connections import release_connection
from chatapp.web.stored_wording import translate_failure
from streaming.reasons import Reason, StreamError
from streaming.tools.base import ToolError
from streaming.tools.wording import Failure
from streaming.web.engines import BRAVE, SEARXNG

_TEST_QUERY = "weather"


class SearchEngineForm(KeyedForm):
    url_field = "url"

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        if "@" in url:
            raise forms.ValidationError(gettext("Keep passwords out of the URL."))
        try:
            return url and checked_search_url(url)
        except ImproperlyConfigured:
            raise forms.ValidationError(URLValidator.message) from None

    def clean(self) -> None:
        if self.cleaned_data.get("kind") == SEARXNG:
            self.instance.sealed_key = self.cleaned_data["key"] = ""
        super().clean()
        kind = self.cleaned_data.get("kind")
        if kind == SEARXNG and self.cleaned_data.get("url") == "":
            self.add_error("url", gettext("SearXNG needs its URL."))
        if kind == BRAVE and not (self.instance.sealed_key or "key" in self.errors):
            self.add_error("key", gettext("Brave needs a key."))


@admin.register(SearchEngine)
class SearchEngines(Testable):
    form = SearchEngineForm
    fields = ["kind", "url", "key", "is_enabled"]
    list_display = ["kind", "url", "is_enabled"]

    def save_model(self, request: HttpRequest, obj: Any, *args: Any) -> None:
        """The one that was enabled last is the one that is meant."""
        if obj.is_enabled:
            SearchEngine.objects.update(is_enabled=False)
        super().save_model(request, obj, *args)
        if settings.SEARCH_URL:
            unused = gettext("While CHAT_SEARCH_URL is set, that engine is used.")
            messages.warning(request, unused)

    def test_connection(self, request: HttpRequest, row: SearchEngine) -> str:
        if (engine := row.as_engine()) is None:
            raise StreamError(Reason.KEY_REFUSED, gettext("Enter its key again."))
        release_connection()
        try:
            if not (hits := asyncio.run(engine.search(_TEST_QUERY))):
                raise ToolError(Failure.NOTHING_FOUND)
        except ToolError as error:
            said = translate_failure(str(error))
            raise StreamError(Reason.UPSTREAM_ERROR, said) from None
        return gettext("It works. Results for a test search: %d.") % len(hits)
