"""Reading providers' lists of models.

No two name a fact alike, and none gives a name another's meaning. So one reader knows
them all, and a gateway that passes a listing on is understood too. A field that makes
no sense counts as absent.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any, TypeVar

from streaming.model_facts import EFFORTS, ModelFacts, Prices
from streaming.providers.fields import Json, get, objects

T = TypeVar("T")

_CONTEXT = (
    *("max_input_tokens", "inputTokenLimit", "max_model_len", "meta.n_ctx"),
    *("loaded_instances.0.config.context_length", "context_window", "context_length"),
    *("max_context_length", "details.context_length"),
)
_OUTPUT = (
    *("max_tokens", "outputTokenLimit", "max_completion_tokens"),
    "top_provider.max_completion_tokens",
)
_SHUTDOWN = ("shutdown_date", "retires_at", "expiration_date", "deprecation")
_LISTS = (
    *("input_modalities", "architecture.input_modalities", "supported_features"),
    *("supported_parameters", "capabilities"),
)
# What llama.cpp, vLLM, Ollama, LM Studio and mistral.rs give as a model's owner.
_OWN_SERVERS = {"llamacpp", "vllm", "library", "organization_owner", "local"}
_FEWEST_TOKENS, _MOST_TOKENS = 256, 2**29
_HIGHEST_PRICE = 99_999


def read(listing: Json) -> list[ModelFacts]:
    models = [
        _facts(entry, get(entry, "id", str)) for entry in objects(listing, "data")
    ]
    return merged(models, listing)  # llama.cpp gives Ollama's form beside OpenAI's


def fuller_ones(
    base_url: str, api_key: str, entries: list[Json]
) -> Iterator[tuple[str, dict[str, str] | None]]:
    """Where the same server says more, with any headers of its own. The last wins."""
    owners = {_at(entry, "owned_by", str) for entry in entries}
    root = base_url.removesuffix("/v1")
    if base_url.endswith("/v1beta/openai"):
        url = f"{base_url.removesuffix('/openai')}/models?pageSize=1000"
        yield url, {"x-goog-api-key": api_key}
    elif "library" in owners or root.endswith(":11434"):
        yield from ((f"{root}/api/tags", None), (f"{root}/api/ps", None))
    elif "organization_owner" in owners:
        yield f"{root}/api/v1/models", None


def merged(models: list[ModelFacts], fuller: Json) -> list[ModelFacts]:
    """With what Gemini's, Ollama's or LM Studio's own listing says of the same."""
    found = {}
    for entry in _at(fuller, "models", list) or []:
        if name := _first(entry, ("key", "name"), str):
            found[name] = _facts(entry, name)
            if "digest" in entry:  # only Ollama has one
                found[name] = replace(found[name], is_self_hosted=True)
    return [found.get(model.name, model).filled_from(model) for model in models]


def _facts(entry: Json, name: str) -> ModelFacts:
    is_own_server = _at(entry, "owned_by", str) in _OWN_SERVERS
    return ModelFacts(
        name,
        label=_label(entry, name),
        can_chat=_can_chat(entry),
        created=_at(entry, "created", int),
        shuts_down=_shutdown(entry),
        context_tokens=_tokens(entry, _CONTEXT),
        output_tokens=_tokens(entry, _OUTPUT),
        takes_images=_can(entry, "image", "vision", "multimodal", "image_input"),
        takes_tools=_takes_tools(entry),
        takes_schemas=_takes_schemas(entry),
        reasons=_reasons(entry),
        thinks_adaptively=_flag(entry, "capabilities.thinking.types.adaptive"),
        efforts=_efforts(entry),
        prices=_prices(entry),
        is_self_hosted=is_own_server or None,
    )


def _label(entry: Json, name: str) -> str | None:
    """Mistral's and Ollama's names are only more ids."""
    label = _first(entry, ("display_name", "displayName", "name"), str)
    return label if label and label != name and re.search("[A-Z ]", label) else None


def _can_chat(entry: Json) -> bool | None:
    outputs = _first(
        entry, ("output_modalities", "architecture.output_modalities"), list
    )
    methods = _at(entry, "supportedGenerationMethods", list)
    abilities = _at(entry, "capabilities", list)
    denials = [
        outputs and "text" not in outputs,
        methods and "generateContent" not in methods,
        abilities and "completion" not in abilities,
        _flag(entry, "capabilities.completion_chat") is False,
        entry.get("active") is False or entry.get("lifecycle") == "retired",
        entry.get("type") in ("embedding", "embeddings"),
        (_at(entry, "details.family", str) or "").endswith("bert"),
    ]
    return False if any(denials) else None


def _takes_tools(entry: Json) -> bool | None:
    if _at(entry, "owned_by", str) == "llamacpp" or entry.get("digest") == "":
        return None  # llama.cpp does not list them
    # LM Studio offers tools to a model that was not trained for them, too.
    lists = ("supported_features", "supported_parameters", "capabilities")
    return _can(entry, "tools", "function_calling", lists=lists)


def _takes_schemas(entry: Json) -> bool | None:
    lists = ("supported_features", "supported_parameters")
    return _can(entry, "structured_outputs", lists=lists)


def _reasons(entry: Json) -> bool | None:
    said = _can(entry, "reasoning", "thinking", lists=_LISTS[2:])
    return _at(entry, "thinking", bool) if said is None else said


def _can(
    entry: Json, *words: str, lists: tuple[str, ...] = (*_LISTS[:2], "capabilities")
) -> bool | None:
    """By a flag of that name, or else by a list of abilities."""
    for word in words:
        if (flag := _flag(entry, f"capabilities.{word}")) is not None:
            return flag
    listed = _first(entry, lists, list)
    return None if listed is None else any(word in listed for word in words)


def _flag(entry: Json, path: str) -> bool | None:
    return _first(entry, (path, f"{path}.supported"), bool)


def _efforts(entry: Json) -> tuple[str, ...] | None:
    if listed := _at(entry, "reasoning.supported_efforts", list):
        return tuple(effort for effort in EFFORTS if effort in listed)
    if _at(entry, "capabilities.effort", dict) is None:
        return None
    return tuple(e for e in EFFORTS if _flag(entry, f"capabilities.effort.{e}"))


def _tokens(entry: Json, paths: tuple[str, ...]) -> int | None:
    counts = (_at(entry, path, int) or 0 for path in paths)
    return next((n for n in counts if _FEWEST_TOKENS <= n < _MOST_TOKENS), None)


def _shutdown(entry: Json) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat((_first(entry, _SHUTDOWN, str) or "")[:10])
    return None


def _prices(entry: Json) -> Prices | None:
    names = ("prompt", "completion", "input_cache_read", "input_cache_write")
    read, written, *caching = (_price(entry, name) for name in names)
    return None if read is None or written is None else Prices(read, written, *caching)


def _price(entry: Json, name: str) -> Decimal | None:
    """It is listed for one token. A router's is -1, since it varies."""
    with suppress(InvalidOperation):
        price = Decimal(_at(entry, f"pricing.{name}", str) or "") * 1_000_000
        return price if 0 <= price <= _HIGHEST_PRICE else None
    return None


def _first(entry: Json, paths: tuple[str, ...], kind: type[T]) -> T | None:
    found = (_at(entry, path, kind) for path in paths)
    return next((value for value in found if value is not None), None)


def _at(entry: Any, path: str, kind: type[T]) -> T | None:
    with suppress(LookupError, TypeError):
        for step in path.split("."):
            entry = entry[int(step) if step.isdigit() else step]
        return entry if isinstance(entry, kind) else None
    return None
