"""Single sign-on, as django-allauth wants it described."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured

from chatapp.config.environment import http_url, text


def oidc_app() -> dict[str, Any] | None:
    needed = ("CHAT_OIDC_URL", "CHAT_OIDC_CLIENT_ID")
    url, client_id = map(text, needed)
    secret, name = text("CHAT_OIDC_CLIENT_SECRET"), text("CHAT_OIDC_NAME")
    if not (url or client_id or secret):
        return None
    if not (url and client_id):
        raise ImproperlyConfigured(f"Single sign-on needs {' and '.join(needed)}.")
    http_url("CHAT_OIDC_URL", url, "https://id.example.com/realms/team")
    return {
        "provider_id": "sso",
        "name": name or "SSO",
        "client_id": client_id,
        "secret": secret,
        "settings": {"server_url": url.rstrip("/"), "oauth_pkce_enabled": True},
    }
