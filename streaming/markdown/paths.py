"""Windows paths, whose backslashes CommonMark would take for escapes."""

import re

from .scanner import Scanner

_ROOT_REACH = 40  # longer than the name of any variable or registry hive
# What a path's first backslash may follow, whatever comes next.
_ROOT = re.compile(
    r"""(?: (?<![A-Za-z0-9\\])[A-Za-z]: | %[A-Za-z][\w()]+% | \$env:\w+ | \$HOME
          | \bHK(?:EY_[A-Z_]+|LM|CU|CR):? )\Z""",
    re.VERBOSE,
)
# Not after a drive or a folder, as in `C:\\Users`, which its author has escaped.
_SERVER = r"(?<![A-Za-z0-9\\)%.~])(?<!\b[A-Za-z]:)\\\\"
# With no such root, a path shows by a backslash that nobody would mean as an escape.
_START = re.compile(
    rf"""{_SERVER} (?: [\w.?$-]+\\(?!\\) | \w[\w.-]++(?![{{\\]) )       # \\server
       | (?: (?<=(?<![\w.])[.~]) | (?<=(?<![\w.])\.\.) ) \\[\w.]       # .\build
       | (?<=\w[^\W_]) \\ (?:[^\W_]\w|\.[A-Za-z])                      # src\app
    """,
    re.VERBOSE,
)
_HALF_SERVER = re.compile(rf"{_SERVER}[\w.?$-]?\Z")
_PIECE = r"""
    \\(?!\||boxed\{|begin\{) \$? | [\w.@\#%{}()+=~'?-] | \$(?=\\)
  | [!&,] (?=\w*\\)                                           # as in R&D
  | (?: <[\w -]+> | \[[\w -]+\] ) (?=\\)                      # a placeholder
  | \*+ (?=\\|\.?[A-Za-z0-9])
  | (?<![\\.]) (?: \ [\w.()-]+ | (?:\ [A-Z0-9(][\w.()-]*){2,3} ) (?=\\)  # spaces
"""
_PATH = re.compile(rf"(?:{_PIECE} | \*)++", re.VERBOSE)
_PATH_IN_EMPHASIS = re.compile(rf"(?:{_PIECE})+ (?<![_~])", re.VERBOSE)
_MAY_GO_ON = re.compile(r"(?: [\w.()-]*){0,3}\Z")


def windows_path(state: Scanner, silent: bool) -> bool:
    """From its first backslash on, a path is shown as written."""
    source, start = state.src, state.pos
    if source[start] != "\\":
        return False
    if state.is_growing(silent) and _HALF_SERVER.match(source, start):
        return state.hold()
    if not (_START.match(source, start, state.posMax) or _follows_root(source, start)):
        return False
    pattern = _PATH_IN_EMPHASIS if _is_in_emphasis(state) else _PATH
    path = pattern.match(source, start, state.posMax)
    if path is None:
        return False
    if _MAY_GO_ON.match(source, path.end()):
        state.note_undecided(silent)
    return state.keep(silent, path[0])


def _follows_root(source: str, start: int) -> bool:
    if source.startswith("\\\\", start):
        return False
    return bool(_ROOT.search(source, max(0, start - _ROOT_REACH), start))


def _is_in_emphasis(state: Scanner) -> bool:
    """Whether marks at the end of the path may be closers."""
    depth = 0
    for delimiter in state.delimiters:
        if depth and delimiter.close:
            depth -= 1
        elif delimiter.open:
            depth += 1
    return depth > 0
