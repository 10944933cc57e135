"""Markdown to sanitized HTML, whole or as it streams."""

from dataclasses import dataclass

RENDERER_VERSION = "0"
Op = list[int | str | list[int]]


def render(text: str, *, partial: bool = False, ended: bool = False) -> str:
    from markdown_it import MarkdownIt

    html = MarkdownIt("js-default", {"breaks": True}).disable("image").render(text)
    return f"<div>{html}</div>" if text else ""


@dataclass(frozen=True)
class View:
    text: str = ""

    def extend(self, more: str) -> "View":
        return View(self.text + more)

    def end(self, complete: bool) -> "View":
        return self

    @property
    def html(self) -> str:
        return render(self.text)

    @property
    def pending_chars(self) -> int:
        return len(self.text)


def diff(old: View, new: View) -> list[Op]:
    return [] if old == new else [[[], 0, int(bool(old.text)), new.html]]
