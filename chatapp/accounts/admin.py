from allauth.account.admin import EmailAddress
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin

from chatapp.accounts.models import User

admin.site.register(User, UserAdmin)
admin.site.unregister(EmailAddress)  # nothing here sends or verifies email
