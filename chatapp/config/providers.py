"""Which models to offer."""

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from chatapp import limits
from chatapp.config.environment import http_url, items, text

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_URLS = {
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
}
KEY = re.compile(r"[!-~]*")


@dataclass(frozen=True)
class ProviderSettings:
    base_url: str
    api_key: str = field(repr=False)
    models: list[str]


def from_environment() -> dict[str, ProviderSettings]:
    """By protocol."""
    return {name: found for name in DEFAULT_URLS if (found := _provider(name))}


def checked_url(name: str, url: str, protocol: str) -> str:
    url, example = url.rstrip("/"), DEFAULT_URLS[protocol]
    http_url(name, url, example)
    # These are added to the URL, so ones that are there already would be doubled.
    doubled = ["/chat/completions", "/v1/messages"]
    if not example.endswith("/v1"):
        doubled.append("/v1")
    for ending in filter(url.endswith, doubled):
        raise ImproperlyConfigured(f"{name} must not end in {ending}.")
    return url


def _provider(protocol: str) -> ProviderSettings | None:
    prefix = f"CHAT_{protocol.upper()}"
    url, key = text(f"{prefix}_BASE_URL"), text(f"{prefix}_API_KEY")
    models = items(f"{prefix}_MODELS")
    if not url and not key:
        if models:
            raise ImproperlyConfigured(
                f"{prefix}_MODELS needs {prefix}_BASE_URL or {prefix}_API_KEY."
            )
        return None
    if not KEY.fullmatch(key):
        raise ImproperlyConfigured(
            f"{prefix}_API_KEY holds a space or a character that no key has."
        )
    if any(len(model) > limits.MODEL_NAME_CHARS for model in models):
        raise ImproperlyConfigured(f"{prefix}_MODELS holds a name that is too long.")
    url = checked_url(f"{prefix}_BASE_URL", url or DEFAULT_URLS[protocol], protocol)
    return ProviderSettings(url, key, models)


def local_model(*, has_provider: bool) -> str | None:
    name = text("CHAT_LOCAL_MODEL")
    if not name:
        available = not has_provider and find_spec("mistralrs")
        return DEFAULT_LOCAL_MODEL if available else None
    if name.lower() == "off":
        return None
    if not find_spec("mistralrs"):
        raise ImproperlyConfigured(
            "CHAT_LOCAL_MODEL needs mistralrs, which has no build for this platform."
        )
    if not (
        Path(name).expanduser().is_dir() or re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)
    ):
        raise ImproperlyConfigured(
            "CHAT_LOCAL_MODEL must be a folder, a Hugging Face name such as "
            f"{DEFAULT_LOCAL_MODEL}, or off."
        )
    return name
