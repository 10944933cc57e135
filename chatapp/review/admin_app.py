from django.contrib.admin.apps import AdminConfig


class AdminApp(AdminConfig):
    default_site = "chatapp.review.site.Site"
