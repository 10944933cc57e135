"""Answers that are JSON: reading them as they form, showing them, checking them."""
