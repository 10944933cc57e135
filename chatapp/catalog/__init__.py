"""The models that are on offer."""
