from django.apps import AppConfig


class ApiKeysConfig(AppConfig):
    name = "chatapp.api_keys"
    verbose_name = "API"
