"""The models and tools that are on offer."""
