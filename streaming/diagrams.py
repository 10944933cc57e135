"""Drawing a mermaid diagram. It is native code, so run it in a child process."""

import re

_VIEW_BOX = re.compile(r'viewBox="[-\d.e]+ [-\d.e]+ ([\d.]+) ([\d.]+)"')
_SIZES = re.compile(r' (?:width|height|style)="[^"]*"')


def draw(source: str) -> str | None:
    """An SVG with a size of its own, or None if the source is no diagram."""
    import mmdr

    try:
        root, _, rest = mmdr.render(source).svg().partition(">")
    except ValueError:
        return None
    size = _VIEW_BOX.search(root)
    if size is None:
        return None
    return f'{_SIZES.sub("", root)} width="{size[1]}" height="{size[2]}">{rest}'
