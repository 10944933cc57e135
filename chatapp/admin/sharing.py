"""Whether users may share chats."""

from django.contrib import admin

from chatapp.admin.catalog_forms import ChangesOnlyForm
from chatapp.admin.policies import PolicyAdmin
from chatapp.sharing.models import Policy


@admin.register(Policy)
class SharingPolicy(PolicyAdmin):
    form = ChangesOnlyForm
    fields = ["is_allowed"]
