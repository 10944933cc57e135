"""The OpenAI-compatible API. `docs/api.md` describes it."""
