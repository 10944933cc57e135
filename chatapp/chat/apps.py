from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "chatapp.chat"

    def ready(self) -> None:
        from chatapp.chat import deletion  # noqa: F401 - it listens for disabled users
