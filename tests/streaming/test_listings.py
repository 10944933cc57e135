"""What providers' lists say of their models: real lists, and our own for the rest."""

import json
from datetime import date
from decimal import Decimal

import pytest

from streaming import price_list
from streaming.model_facts import ModelFacts, Prices
from streaming.model_names import everyday_model, guessed_facts
from streaming.providers import listings
from streaming.providers.openai import OpenAI
from tests.support.waiting import PATIENCE, run

TODAY = date(2026, 12, 1)


@pytest.fixture
def usable(shared_data):
    def read(name):
        path = shared_data / "recordings-responses" / "listings" / f"{name}.json"
        listing = json.loads(path.read_bytes())
        if "data" not in listing:  # it only adds to the compatible one
            listing["data"] = [{"id": entry["name"]} for entry in listing["models"]]
        models = (m.filled_from(guessed_facts(m.name)) for m in listings.read(listing))
        return {model.name: model for model in models if model.is_usable(TODAY)}

    return read


@pytest.mark.parametrize(
    ("name", "default", "hidden"),
    [
        ("openai", "gpt-5.5", "gpt-3.5-turbo-instruct gpt-audio gpt-image-2 sora-2"),
        ("anthropic", "claude-sonnet-4-6", ""),
        ("openrouter", "openai/gpt-5.6-sol", "deepseek/deepseek-v3.1-terminus"),
        ("groq", "openai/gpt-oss-120b", "canopylabs/orpheus-v1-english"),
        ("mistral", "mistral-medium-latest", "mistral-medium-2505 mistral-ocr-4"),
        (
            "gemini-native",
            "models/gemini-3.6-flash",
            "models/aqa models/lyria-3-pro-preview",
        ),
        ("ollama-tags", "qwen3:4b", "all-minilm:latest"),
    ],
)
def test_a_real_list_gives_a_default_and_hides_what_cannot_chat(
    usable, name, default, hidden
):
    models = usable(name)
    assert everyday_model(list(models.values())).name == default
    assert not models.keys() & hidden.split()


@pytest.mark.parametrize(
    ("listing", "name", "expected"),
    [
        (
            "anthropic",
            "claude-opus-4-7",
            {
                "label": "Claude Opus 4.7",
                "context_tokens": 1_000_000,
                "output_tokens": 128_000,
                "efforts": ("low", "medium", "high", "max"),
                "thinks_adaptively": True,
                "takes_images": True,
                "takes_tools": None,
            },
        ),
        (
            "anthropic",
            "claude-haiku-4-5-20251001",
            {"efforts": (), "thinks_adaptively": False},
        ),
        (
            "openrouter",
            "anthropic/claude-sonnet-5",
            {
                "prices": Prices(*map(Decimal, ["2", "10", "0.2", "2.5"])),
                "reasons": True,
            },
        ),
        ("openrouter", "openrouter/auto", {"prices": None}),
        ("openrouter", "perplexity/sonar", {"takes_tools": False}),
        (
            "groq",
            "llama-3.3-70b-versatile",
            {"takes_images": False, "takes_tools": True},
        ),
        ("mistral", "mistral-medium-latest", {"takes_images": True, "label": None}),
        (
            "gemini-native",
            "models/gemini-2.5-flash",
            {"context_tokens": 1_048_576, "output_tokens": 65_536, "reasons": True},
        ),
        (
            "llamacpp",
            "/REDACTED_PATH/Qwen3-1.7B-Q4_K_M.gguf",
            {
                "label": "Qwen3-1.7B-Q4_K_M",
                "context_tokens": 4096,
                "takes_images": False,
                "takes_tools": None,
                "is_self_hosted": True,
            },
        ),
    ],
)
def test_a_real_list_gives_its_facts(usable, listing, name, expected):
    facts = vars(usable(listing)[name])
    assert {name: facts[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            {"max_model_len": 8192, "owned_by": "vllm"},
            {"context_tokens": 8192, "is_self_hosted": True},
        ),
        ({"shutdown_date": "2026-09-28"}, {"shuts_down": date(2026, 9, 28)}),
        ({"retires_at": "2026-06-15T00:00:00Z"}, {"shuts_down": date(2026, 6, 15)}),
        ({"lifecycle": "retired"}, {"can_chat": False}),
        (
            {"context_length": "many", "pricing": {"prompt": "NaN", "completion": "1"}},
            {},
        ),
        ({"capabilities": 5, "reasoning": [], "owned_by": {}, "max_tokens": True}, {}),
        ({"shutdown_date": "soon", "loaded_instances": [], "details": "x"}, {}),
    ],
)
def test_a_field_is_read_or_else_counts_as_absent(entry, expected):
    assert listings.read({"data": [{"id": "m", **entry}]}) == [
        ModelFacts("m", **expected)
    ]


def listed_by(model, path):
    return run(OpenAI(model.url + path, "sk-1", connect_seconds=PATIENCE).models())


def test_ollama_says_how_much_context_is_in_use(model):
    model.listing = (200, [{"id": name, "owned_by": "library"} for name in "ab"])
    tag = {"digest": "1", "details": {"context_length": 40_960}}
    model.pages = {
        "/api/tags": {
            "models": [
                tag | {"name": n, "capabilities": ["completion", "vision"]}
                for n in "ab"
            ]
        },
        "/api/ps": {"models": [{"name": "a", "digest": "1", "context_length": 4096}]},
    }
    facts = [
        (m.context_tokens, m.takes_images, m.takes_tools)
        for m in listed_by(model, "/v1")
    ]
    assert facts == [(4096, True, False), (40_960, True, False)]


def test_lm_studio_says_how_much_context_is_loaded(model):
    model.listing = (
        200,
        [{"id": name, "owned_by": "organization_owner"} for name in "ab"],
    )
    loaded = {"loaded_instances": [{"config": {"context_length": 4096}}]}
    first = {
        "key": "a",
        "display_name": "Model A",
        "max_context_length": 32_768,
        **loaded,
    }
    model.pages = {
        "/api/v1/models": {"models": [first, {"key": "b", "type": "embedding"}]}
    }
    a, b = listed_by(model, "/v1")
    assert (a.label, a.context_tokens, b.can_chat) == ("Model A", 4096, False)


def test_gemini_is_asked_for_its_own_list_with_its_own_header(model):
    model.listing = (200, ["models/a"])
    own = {"models": [{"name": "models/a", "inputTokenLimit": 1000}]}
    model.pages = {"/v1beta/models?pageSize=1000": own}
    assert listed_by(model, "/v1beta/openai")[0].context_tokens == 1000
    headers = model.listed_with
    assert (headers["x-goog-api-key"], headers["Authorization"]) == ("sk-1", None)


def test_published_facts_are_found_by_the_server_or_else_by_the_name():
    names = ["gpt-4o", "models/gemini-2.5-flash", "ours-1"]
    assert price_list.look_up("https://api.openai.com/v1", names).keys() == {"gpt-4o"}
    found = price_list.look_up("https://gateway.example.org/v1", names)
    assert found.keys() == set(names[:2])
    assert found["gpt-4o"].context_tokens == 128_000
    assert found["gpt-4o"].prices == Prices(*map(Decimal, ["2.5", "10", "1.25"]))
