"""Token counts, which OpenAI's two protocols give in one shape under other names."""

from streaming.events import Usage
from streaming.providers.fields import Json, count


def usage_in(usage: Json, input_name: str, output_name: str) -> Usage:
    read, written = count(usage, input_name), count(usage, output_name)
    of_input, of_output = _details(usage, input_name), _details(usage, output_name)
    of_tools = _details(usage, "server_tool_use")  # OpenRouter's
    # Gemini and xAI count reasoning only in the total, and charge for it as output.
    unnamed = max(0, count(usage, "total_tokens") - read - written) if read else 0
    cached = count(of_input, "cached_tokens") or count(usage, "prompt_cache_hit_tokens")
    cached = min(cached, read)
    return Usage(
        read,
        written + unnamed,
        cached_tokens=cached,
        cache_write_tokens=min(count(of_input, "cache_write_tokens"), read - cached),
        reasoning_tokens=count(of_output, "reasoning_tokens") or unnamed,
        searches=count(of_tools, "web_search_requests"),
    )


def _details(usage: Json, name: str) -> Json:
    details = usage.get(f"{name}_details")
    return details if isinstance(details, dict) else {}
