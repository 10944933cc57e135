from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "chatapp.accounts"
    verbose_name = _("Accounts")

    def ready(self) -> None:
        from chatapp.accounts import adapter  # noqa: F401 (for its receiver)
