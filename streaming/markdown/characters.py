"""Characters that need care."""

import re

# Stands for frozen text when parsing resumes. `clean` keeps it out of answers.
ELIDED = "\x01"

# For use inside a character class: scripts written with no spaces around
# emphasis (Thai too), and their full-width punctuation.
CJK = (
    "\u0e00-\u0e7f\u1100-\u11ff\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff"
    "\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff"
)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def clean(text: str) -> str:
    """Replace what HTML parsers and sanitizers would each change differently."""
    return _CONTROL.sub("\ufffd", text)


def normalize(text: str) -> str:
    return clean(text.replace("\r\n", "\n").replace("\r", "\n"))
