"""The rendering cases in cases/, and the answers in answers/ (written by a model)."""

import re
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
MODES = {
    "complete": {},
    "growing": {"partial": True},
    "stopped": {"partial": True, "ended": True},
}
CASES = {
    name: case
    for path in sorted(HERE.glob("cases/*.toml"))
    for name, case in tomllib.loads(path.read_text("utf-8")).items()
}
ANSWERS = {
    path.stem: path.read_text("utf-8") for path in sorted(HERE.glob("answers/*.md"))
}

_USUAL = r' (?:dir|rel|target|tabindex|type|disabled|aria-label)="[^"]*"| disabled\b'
_CODE = r'<div class="code" data-language="(.*?)">.*?<code>(.*?)</code></pre></div>'


def outline(html):
    """HTML without what every case would repeat, and with code and math in short."""
    html = re.sub(_USUAL, "", html).replace('checked=""', "checked")
    html = re.sub(_CODE, _short_code, html, flags=re.DOTALL)
    html = re.sub(r"<math(.*?)>(.*?)</math>", _short_math, html)
    html = re.sub(
        r'<div class="table">.*?(?=<table>)|(?<=</table>)</div>|</?t(head|body)>',
        "",
        html,
    )
    return html.replace("\n", "").replace("&nbsp;", "\xa0")  # as nh3 spells it


def _short_code(match):
    code = re.sub(r'<span class="(\w+)">(.*?)</span>', r"<\1>\2</\1>", match[2])
    code = re.sub("</?span>", "", code).replace("\n", r"\n")
    return f"<{f'pre {match[1]}'.strip()}>{code}</pre>"


def _short_math(match):
    tag = "math block" if "block" in match[1] else "math"
    return f"<{tag}>{re.sub('<.*?>', '', match[2])}</math>"
