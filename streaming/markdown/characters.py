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
# Likewise: Hebrew, Arabic, Syriac, Thaana, N'Ko, Adlam and their neighbours.
RIGHT_TO_LEFT = (
    "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def clean(text: str) -> str:
    """Replace what HTML parsers and sanitizers would each change differently."""
    return _CONTROL.sub("\ufffd", text)


def normalize(text: str) -> str:
    return clean(text.replace("\r\n", "\n").replace("\r", "\n"))


def any_start(*openers: str) -> str:
    """A pattern for each of `openers`, whole or typed only so far."""
    starts = {opener[: end + 1] for opener in openers for end in range(len(opener))}
    return f"(?:{'|'.join(map(re.escape, sorted(starts, reverse=True)))})"
