"""The providers that "Connect a model" knows by name."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

AZURE, OTHER = "azure", "other"


class Preset(NamedTuple):
    label: StrOrPromise
    base_url: str = ""  # with none, the admin gives it
    protocol: str = "openai"
    needs_key: bool = True


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", "responses"),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com", "anthropic"),
    "gemini": Preset(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"
    ),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1"),
    AZURE: Preset("Azure", protocol="responses"),
    "ollama": Preset("Ollama", "http://localhost:11434/v1", needs_key=False),
    "lm-studio": Preset("LM Studio", "http://localhost:1234/v1", needs_key=False),
    OTHER: Preset(_("Other"), needs_key=False),
}
