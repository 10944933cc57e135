from django.urls import path, re_path

from chatapp.api import views

app_name = "api"
urlpatterns = [
    path("models", views.models, name="models"),
    path("models/<path:model_id>", views.model, name="model"),
    path("chat/completions", views.complete_chat, name="chat"),
    path("responses", views.create_response, name="responses"),
    path("responses/<response_id>", views.response, name="response"),
    path("responses/<response_id>/cancel", views.cancel, name="cancel"),
    re_path("", views.unknown, name="unknown"),
]
