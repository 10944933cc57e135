"""Markdown to sanitized HTML, whole or as it streams. See docs/rendering.md."""

from .direction import text_direction
from .patches import Op
from .version import RENDERER_VERSION
from .view import View, diff, render

__all__ = ["RENDERER_VERSION", "Op", "View", "diff", "render", "text_direction"]
