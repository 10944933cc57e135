from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SharingConfig(AppConfig):
    name = "chatapp.sharing"
    verbose_name = _("Sharing")
