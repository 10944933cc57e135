"""What a model's name gives away, for when its listing is silent."""

import re
from collections.abc import Sequence
from dataclasses import replace

from streaming.model_facts import ModelFacts

USUAL_EFFORTS = ("low", "medium", "high")

_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|whisper|\btts\b|transcribe|realtime|moderation|prompt-guard"
    r"|dall-e|^sora|^babbage|^davinci|^gpt-3\.5-turbo-instruct|computer-use"
    r"|^(chat)?gpt-.*\b(image|audio|search)\b|^o\d.*deep-research"
    r"|^models/.*\b(image|audio|live|banana|lyria|robotics|antigravity|research)\b"
)
_OPENAI_REASONS = re.compile(r"(openai/)?(o\d|gpt-([5-9]|\d\d|oss))\b")
_OPENAI_PLAIN = re.compile(r"gpt-[34]|chatgpt-|(gpt-[\d.]+-)?chat-latest")
_OPENAI_TEXT_ONLY = re.compile(r"gpt-3|gpt-4(-0\d+)?$|o[13]-mini")
_SEES_IMAGES = re.compile(
    r"(chat)?gpt-(4o|4\.1|4-turbo$|[5-9])|o[1-9]\b|models/gemini-"
)
_GEMINI_THINKS = re.compile(r"models/gemini-(2\.5|[3-9]|flash|pro)")

# Each maker's model for daily work, with its version as the first group.
_EVERYDAY = [
    re.compile(pattern)
    for pattern in (
        r"(?:openai/)?gpt-(\d+(?:\.\d+)?)(?:-sol|-terra)?",
        r"(?:anthropic/)?claude-sonnet-(\d+(?:[-.]\d\d?)?)(?:-\d{8})?",
        r"(?:models/|google/)?gemini-(\d+(?:\.\d+)?)-flash",
        r"grok-(\d+(?:\.\d+)?)",
        r"mistral-medium-latest()",
        r"openai/gpt-oss-120b()",
    )
]


def guessed_facts(name: str) -> ModelFacts:
    lower = name.lower()
    facts = ModelFacts(name, can_chat=False if _NOT_FOR_CHAT.search(lower) else None)
    if lower.endswith(".gguf"):  # llama.cpp lists the file's whole path
        facts = replace(facts, label=re.split(r"[/\\]", name)[-1][: -len(".gguf")])
    if _OPENAI_TEXT_ONLY.match(lower):
        facts = replace(facts, takes_images=False)
    elif _SEES_IMAGES.match(lower):
        facts = replace(facts, takes_images=True)
    if _OPENAI_PLAIN.match(lower):
        return replace(facts, reasons=False)
    if _OPENAI_REASONS.match(lower) or _GEMINI_THINKS.match(lower):
        return replace(facts, reasons=True, efforts=USUAL_EFFORTS)
    return facts


def everyday_model(models: Sequence[ModelFacts]) -> ModelFacts:
    """The one to start a team on. Among unknown names, the newest or else the first."""
    for family in _EVERYDAY:
        versions = {
            model: [int(number) for number in re.findall(r"\d+", match[1])]
            for model in models
            if (match := family.fullmatch(model.name))
        }
        if versions:
            return max(versions, key=versions.__getitem__)
    return max(models, key=lambda m: 0 if m.is_self_hosted else m.created or 0)
