"""The stock admin pages. No chat is registered, so none shows a user's words."""

from allauth.account.admin import EmailAddress
from allauth.socialaccount.admin import SocialAccount, SocialApp, SocialToken
from django.contrib import admin

from chatapp.admin import allowances, catalog, groups, records, users  # noqa: F401

# Nothing here sends email, and single sign-on is set up in the environment.
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])
