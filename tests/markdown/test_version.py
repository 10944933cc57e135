"""The renderer's version follows what is shown, and nothing else."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import streaming
from streaming.markdown import RENDERER_VERSION
from streaming.markdown.version import source_files

PACKAGE = Path(streaming.__file__).parent
_VERSION = "from streaming.markdown import RENDERER_VERSION; print(RENDERER_VERSION)"
_IMPORTS = """
import sys, streaming.renderer.views
for name, module in sys.modules.items():
    if name.startswith("streaming."):
        print(module.__file__)
"""


def printed(code, folder):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, text=True).splitlines()


@pytest.mark.parametrize(
    ("module", "line", "changes"),
    [
        ("providers/openai.py", "EDITED = 1", False),
        ("events.py", "EDITED = 1", False),
        ("reasons.py", "EDITED = 1", False),
        ("tools/builtin.py", "EDITED = 1", False),
        ("limits.py", "ATTEMPTS += 1", False),
        ("limits.py", "TABLE_COLUMNS += 1", True),
        ("markdown/markup.py", "EDITED = 1", True),
        ("structured/readable.py", "EDITED = 1", True),
        ("answer_view.py", "EDITED = 1", True),
    ],
)
def test_only_an_edit_to_the_renderer_changes_it(tmp_path, module, line, changes):
    copy = shutil.copytree(PACKAGE, tmp_path / "streaming")
    with (copy / module).open("a", encoding="utf-8") as source:
        print(line, file=source)
    [version] = printed(_VERSION, tmp_path)
    assert (version != RENDERER_VERSION) is changes


def test_it_covers_every_module_that_the_renderer_imports():
    imported = set(map(Path, printed(_IMPORTS, PACKAGE.parent)))
    left_out = {path.name for path in imported - set(source_files())}
    # Limits count by their values, and events' framing has the protocol's version.
    framing = {"sse.py", "reasons.py", "remedies.py"}  # with the errors that it raises
    assert left_out == {"__init__.py", "limits.py", *framing}
