"""Characters that a file gives by a font or a style, which anydoc drops or flattens."""

_SYMBOL = dict(
    zip(
        "ABGDEZHQIKLMNXOPRSTUFCYWabgdezhqiklmnxoprVstufcyw£³¥±´¸¹»°®¬Öå·¶",
        "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩαβγδεζηθικλμνξοπρςστυφχψω≤≥∞±×÷≠≈°→←√∑•∂",
        strict=True,
    )
)
_WINGDINGS = dict(zip("þýx¨oqüûàèßç§JL", "☑☒☒☐☐☐✓✗→→←←▪☺☹", strict=True))
_FONTS = {"Symbol": _SYMBOL, "Wingdings": _WINGDINGS}

_PLAIN = "0123456789+-−"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋")


def symbol(font: str, code: int) -> str:
    """One that we do not know shows at least that something stood there."""
    return _FONTS.get(font, {}).get(chr(code & 0xFF), "\ufffd")


def shifted(text: str, *, is_raised: bool) -> str:
    """So that 10⁶ does not become 106."""
    return text.translate(_RAISED if is_raised else _LOWERED)
