from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SpendingConfig(AppConfig):
    name = "chatapp.spending"
    verbose_name = _("Spending")
