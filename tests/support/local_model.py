"""A real model, small enough for a test."""

from importlib.util import find_spec

import httpx
import pytest

from tests.support.needs import missing

NO_PROVIDER = {"CHAT_OPENAI_BASE_URL": None, "CHAT_OPENAI_MODELS": None}
TINY_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# By name, which also works with a mirror of the hub that lists no folders.
_FILES = [
    *("config.json", "generation_config.json", "model.safetensors"),
    *("special_tokens_map.json", "tokenizer.json", "tokenizer_config.json"),
]


@pytest.fixture(scope="session")
def mistralrs():
    if not find_spec("mistralrs"):
        missing("mistralrs has no build for this platform.")


@pytest.fixture(scope="session")
def tiny_model(mistralrs):
    from huggingface_hub import hf_hub_download

    try:
        for name in _FILES:
            hf_hub_download(TINY_MODEL, name)
    except (OSError, httpx.HTTPError):
        missing(f"{TINY_MODEL} could not be downloaded from Hugging Face.")
