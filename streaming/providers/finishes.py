"""Which of the providers' words for an ending mean that the answer was cut."""

from streaming.events import Finish
from streaming.reasons import Reason

_WORDS = {
    Reason.LENGTH: [
        *("length", "max_tokens", "model_length", "max_output_tokens"),
        *("max_messages", "reasoning_deadline_exceeded", "steered"),
    ],
    Reason.CONTEXT_OVERFLOW: ["model_context_window_exceeded"],
    Reason.CONTENT_FILTER: [
        *("content_filter", "content_filtered", "guardrail_intervened", "refusal"),
        *("safety", "recitation", "prohibited_content", "blocklist", "spii"),
        *("image_safety", "language", "sensitive"),
    ],
    Reason.UPSTREAM_CLOSED: ["pause_turn"],
    Reason.UPSTREAM_ERROR: [
        *("error", "abort", "canceled", "cancelled", "other", "network_error"),
        *("insufficient_system_resource", "server_timeout"),
        *("function_call_filter", "malformed_function_call", "unexpected_tool_call"),
        "schema_enforcement_failed",
    ],
}
_REASONS = {word: reason for reason, words in _WORDS.items() for word in words}


def finish(word: str) -> Finish:
    """Gemini adds a cause after a colon. Servers have many words for a clean end."""
    return Finish(word or None, _REASONS.get(word.partition(":")[0].strip().lower()))
