"""Importing this registers the stock pages. No chat is among them."""

from allauth.account.admin import EmailAddress
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django.contrib import admin

from chatapp.admin import (  # noqa: F401
    allowances,
    api_keys,
    catalog,
    groups,
    records,
    search_engines,
    sharing,
    tool_servers,
    users,
)

# Nothing here sends email, and single sign-on is set up in the environment.
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])
