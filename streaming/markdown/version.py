"""A name for the renderer that changes whenever its output could, and seldom else.

A new one makes every open page reload, and every stored answer render again.
"""

import re
import unicodedata
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from streaming import limits

# Both sanitizers leave the same DOM, so the choice between them is not part of it.
_LIBRARIES = (
    "bleach",
    "jiter",
    "markdown-it-py",
    "math-core",
    "mdit-py-plugins",
    "mdurl",
    "nh3",
    "pygments",
)
# What lies between stored chunks and their HTML. A test compares it with the imports.
_SOURCES = (
    "answer_view.py",
    "codec.py",
    "deltas.py",
    "envelope.py",
    "mark_places.py",
    "markdown/**/*.py",
    "renderer/jobs.py",
    "renderer/view_cache.py",
    "renderer/views.py",
    "source_list.py",
    "sourced_text.py",
    "stretch.py",
    "structured/parsing.py",
    "structured/readable.py",
    "structured/tables.py",
    "structured/view.py",
)


def source_files() -> list[Path]:
    package = Path(__file__).parents[1]
    return sorted(path for pattern in _SOURCES for path in package.glob(pattern))


def _fingerprint() -> str:
    # The source itself, so that there is no number to forget to raise.
    source = "".join(path.read_text("utf-8") for path in source_files())
    # The file of limits holds everyone's, so only those named here count.
    names = set(re.findall(r"\b[A-Z][A-Z_]+\b", source)) & set(vars(limits))
    facts = [
        source,
        *(f"{name}={getattr(limits, name)}" for name in sorted(names)),
        *map(version, _LIBRARIES),
        unicodedata.unidata_version,
    ]
    return sha256("\n".join(facts).encode()).hexdigest()[:10]


RENDERER_VERSION = _fingerprint()
