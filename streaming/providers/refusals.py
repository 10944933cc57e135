"""The refusals that we know by their words, each with where it was seen.

Error bodies come in too many shapes to parse. The first row that matches counts. A
source such as owner/name#1 is an issue on GitHub.
"""

import re
from typing import NamedTuple

from streaming.reasons import Reason
from streaming.remedies import Remedy


class Refusal(NamedTuple):
    pattern: str
    source: str
    reason: Reason = Reason.UPSTREAM_ERROR
    remedy: Remedy | None = None


def _meaning(
    reason: Reason, remedy: Remedy | None, *rows: tuple[str, str]
) -> list[Refusal]:
    return [Refusal(pattern, source, reason, remedy) for pattern, source in rows]


def _mended_by(remedy: Remedy, *rows: tuple[str, str]) -> list[Refusal]:
    return _meaning(Reason.UPSTREAM_ERROR, remedy, *rows)


_PI = "badlogic/pi-mono, overflow.ts"

REFUSALS = [
    # First, since these quote the user's text, which may hold any of the others.
    *_meaning(
        Reason.CONTENT_FILTER,
        None,
        ("flagged_input", "OpenRouter: openrouter.ai/docs/errors"),
        (r"\bcontent_filter\b", "Azure: onyx-dot-app/onyx#10893"),
    ),
    *_meaning(
        Reason.QUOTA_EXHAUSTED,
        None,
        ("insufficient_quota|credit.balance", "OpenAI: help article 5955604"),
        ("(spend|usage)_limit_exceeded", "OpenAI: help article 5955604"),
        ("spend_limit_reached", "Anthropic: developersdigest.tech"),
        ("specified API usage limits", "Anthropic: unverified"),
    ),
    Refusal("model_not_found", "OpenAI: unverified", Reason.MODEL_UNAVAILABLE),
    Refusal("API key not valid", "Gemini: recorded", Reason.KEY_REFUSED),
    *_meaning(
        Reason.CONTEXT_OVERFLOW,
        None,
        ("context_length_exceeded", "OpenAI, Groq: other clients' tests"),
        ("maximum context length", "DeepSeek, vLLM, Mistral: other clients' tests"),
        ("prompt is too long", "Anthropic: other clients' tests"),
        ("input token count.{0,40}exceeds the max", "Gemini: other clients' tests"),
        ("exceed_context_size|context size has been exceeded", "llama.cpp: run"),
        ("sequence length is greater than", "mistral.rs: run"),
        ("Request too large", "OpenAI: openai/codex#38366"),
        (
            r"Trying to keep the first|\bn_keep\b|greater than the context length",
            "LM Studio: lmstudio-ai/lmstudio-bug-tracker#546",
        ),
        ("longer than the context length", "Ollama: llm/llama_server.go"),
        ("exceeds the context window", f"OpenAI's Responses: {_PI}"),
        ("maximum prompt length is", f"xAI: {_PI}"),
        ("input is too long", f"Bedrock: {_PI}"),
        ("exceeded model token limit", f"Kimi: {_PI}"),
        ("context window exceeds limit", f"MiniMax: {_PI}"),
    ),
    *_meaning(
        Reason.TOO_MANY_IMAGES,
        Remedy.NO_OLD_IMAGES,
        ("Total number of images exceeds", "Mistral: unverified"),
    ),
    *_meaning(
        Reason.IMAGES_REFUSED,
        Remedy.NO_OLD_IMAGES,
        ("content.{0,3} must be a string", "Groq: vercel/ai#2837"),
        (
            r"\b(support|accept)\w*.{0,30}(image|vision|multi-?modal)"
            r"|not a multi-?modal"
            r"|(image|vision).{0,40}(not|only) supported|unknown variant .image_url",
            "the usual wordings of several servers",
        ),
    ),
    *_mended_by(
        Remedy.NO_PROVIDER_SEARCH,
        (
            r"web.?search.{0,60}not (supported|enabled|available)"
            r"|not support.{0,40}web.?search",
            "the usual wordings of OpenAI and Anthropic: unverified",
        ),
        ("parameter: .?max_tool_calls", "a gateway: Wei-Shaw/sub2api#6405"),
    ),
    *_mended_by(
        Remedy.NO_TOOLS,
        ("does not support tools", "Ollama: server/images.go"),
        ("found that support tool use", "OpenRouter: pydantic/pydantic-ai#2896"),
    ),
    *_mended_by(
        Remedy.NO_UNION_TOOLS,
        ("oneOf, allOf, or anyOf", "Anthropic: anthropics/claude-code#40075"),
    ),
    *_mended_by(
        Remedy.RESPONSES_API,
        ("Function tools with reasoning_effort", "OpenAI: BerriAI/litellm#34569"),
    ),
    *_mended_by(
        Remedy.NO_SUMMARY,
        ("verified to generate reasoning summ", "OpenAI: continuedev/continue#9678"),
    ),
    *_mended_by(
        Remedy.NO_THOUGHTS,
        ("invalid_encrypted_content", "OpenAI: openai/codex#8145"),
        ("Items are not persisted", "OpenAI: vercel/ai#7543"),
        ("bound to a different conversation", "Anthropic: anomalyco/opencode#48637"),
        ("cannot be modified", "Anthropic: UKGovernmentBEIS/inspect_ai#4922"),
    ),
    *_mended_by(
        Remedy.NO_SCHEMA,
        ("response_format type is unavailable", "DeepSeek: llm-exe/llm-exe#662"),
    ),
    *_mended_by(
        Remedy.SIGNED_CALLS, ("thought_signature", "Gemini: octos-org/octos#1897")
    ),
    *_mended_by(
        Remedy.REASONED_CALLS,
        ("reasoning_content", "DeepSeek: experientiallabs/experiential#890"),
    ),
    *_mended_by(
        Remedy.COMPLETION_TOKENS,
        ("Use .max_completion_tokens. instead", "OpenAI: teilomillet/gollm#33"),
    ),
    *_mended_by(
        Remedy.NO_USAGE, ("stream_options", "Mistral: yetone/avante.nvim#2347")
    ),
]


def recognise(body: str) -> Refusal | None:
    found = (row for row in REFUSALS if re.search(row.pattern, body, re.IGNORECASE))
    return next(found, None)
