"""Holdfast beside Open WebUI. docs/performance.md has the method."""
