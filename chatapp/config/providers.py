"""Which models to offer."""

import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from chatapp import limits
from chatapp.config.environment import choice, http_url, items, text
from streaming.providers.protocols import PROTOCOLS

DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
_IN_ENVIRONMENT = ("openai", "anthropic")
KEY = re.compile(r"[!-~]*")


@dataclass(frozen=True)
class ProviderSettings:
    protocol: str
    base_url: str
    api_key: str = field(repr=False)
    models: list[str]


def from_environment() -> dict[str, ProviderSettings]:
    """By name."""
    return {name: found for name in _IN_ENVIRONMENT if (found := _provider(name))}


def checked_url(name: str, url: str, protocol: str) -> str:
    url, client = url.rstrip("/"), PROTOCOLS[protocol].client
    http_url(name, url, client.example_url)
    for ending in filter(url.endswith, client.own_paths):
        raise ImproperlyConfigured(f"{name} must not end in {ending}.")
    return url


def _provider(protocol: str) -> ProviderSettings | None:
    prefix = f"CHAT_{protocol.upper()}"
    url, key = text(f"{prefix}_BASE_URL"), text(f"{prefix}_API_KEY")
    models = items(f"{prefix}_MODELS")
    default_url = PROTOCOLS[protocol].client.example_url
    if protocol == "openai" and text("CHAT_OPENAI_API"):
        protocol = choice("CHAT_OPENAI_API", "chat", "responses")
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
    url = checked_url(f"{prefix}_BASE_URL", url or default_url, protocol)
    return ProviderSettings(protocol, url, key, models)


def title_model() -> str | None:
    """Blank for the chat's own model, and None for no titles."""
    name = text("CHAT_TITLE_MODEL")
    return None if name.lower() == "off" else name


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
