"""A name for the renderer that changes whenever its output could."""

import unicodedata
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

# Both sanitizers leave the same DOM, so the choice between them is not part of it.
_LIBRARIES = (
    "jiter",
    "markdown-it-py",
    "math-core",
    "mdit-py-plugins",
    "mdurl",
    "pygments",
)


def _fingerprint() -> str:
    digest = sha256(unicodedata.unidata_version.encode())
    for library in _LIBRARIES:
        digest.update(version(library).encode())
    # The source itself, so that there is no number to forget to raise.
    for module in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(module.read_bytes())
    return digest.hexdigest()[:10]


RENDERER_VERSION = _fingerprint()
