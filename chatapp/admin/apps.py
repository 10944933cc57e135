from django.contrib.admin.apps import AdminConfig


class AdminApp(AdminConfig):
    default_site = "chatapp.admin.site.Site"

    def ready(self) -> None:
        super().ready()
        from chatapp.admin import registry  # noqa: F401
