"""Texts for property tests: mostly markup, and short, so that its pieces meet."""

from contextlib import contextmanager
from itertools import cycle
from unittest.mock import patch

from hypothesis import strategies as st

from streaming import limits
from streaming.markdown import segments

LINE_STARTS = [
    *[
        "",
        "",
        "",
        "",
        " ",
        "  ",
        "  ",
        "   ",
        "    ",
        "\t",
        "> ",
        ">",
        "- ",
        "- ",
        "* ",
    ],
    *["-", "+ ", "1. ", "2) ", "10. ", "-    ", "-\t", "- [ ] ", "- [x] ", "[^1]: "],
]
LINES = [
    *["", "", "", "```", "```python", "````", "~~~", "~~~ js", "``", "---", "===", "-"],
    *[
        "-" * 16,
        "***",
        "# ",
        "## a #",
        "| a | b |",
        "|---|:-:|",
        "a | b",
        "--|--",
        "| 1 |",
        "|-|",
    ],
    *["$$", "\\[", "\\]", "=", "[a]: http://a.b", "[a]:", '"title"', "[^1]: note"],
    *['x = """', "/* c", "| a | b |\n|-|-|", "a | b\n-|-", "some plain words go here"],
    *[
        "[1]: http://a.b",
        "[2]:",
        "[1]: see [2]",
        "```markdown",
        "```md\n```sh",
        "## a:",
    ],
    *["<details>", "<summary>a</summary>", "<summary>", "</details>", "a</details>"],
    *["<details>\n<summary>a</summary>", "<details><summary>a b</summary>c"],
    *[
        "\\begin{cases}",
        "a = \\begin{cases}",
        "\\end{cases}",
        "\\begin{align}",
        "\\[1\\]",
    ],
]
INLINES = [
    *["a", "word", " word", " two words", " and then some more", " ", " ", "  ", "1"],
    *["12", ".", ",", ":", ")", "(", "-", "=", "'", '"', "/", "!", "|", "\\|", "#"],
    *["*", "**", "***", "_", "__", "~", "~~", "`", "``", "**b**", "*i*", "`c`", "\\"],
    *[
        "[",
        "]",
        "](",
        "![",
        "[a]",
        "[abc][a]",
        "[^1]",
        "[t](http://a.b)",
        "http://",
        "https://a.b",
    ],
    *["h", "www.", "a@b.co", "@", "<", ">", "<br>", "<http://a.b>", "&", "&amp;", "&#"],
    *["$", "$$", "$x$", "$5", "\\(", "\\)", "\\[", "\\]", "x^2", "\\frac{a}{b}", "{"],
    *[
        "中文",
        "：",
        "。",
        "「",
        "」",
        "שלום",
        "😀",
        "\xa0",
        "\u3000",
        "\u2028",
        "\r",
        "\t",
    ],
    *["\x00", "\x01", "\x0c", "\x85", "&#1;", "&#13;", "&#10;", ";"],
    *["[1]", "[1, 2]", "<sub>", "</sub>", "<kbd>a</kbd>", "</summary>", "</details>"],
    *["\\boxed{", "}", "\\text{", "\\begin{cases}", "\\end{cases}", " \\\\ ", "4$"],
    *["C:\\", "\\\\host", "\\.a", " My Files", " مرحبا بكم", " שלום"],
]
ATTACKS = [
    *["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "</code>", "<!--"],
    *["[a](javascript:alert(1))", "<javascript:alert(1)>", "[a](data:text/html,x)"],
    *["[a](JaVa&#x09;Script:x)", "![a](https://a.b/c.png)", '[a](/b "\\" onclick=x")'],
    *['\n```"><b>', "$\\text{<b>}$", "$\\href{javascript:x}{a}$", '[^"><b>]: a'],
    *["$\\color{red}x$", "$\\operatorname{<b>}$", "[a](//b)", "[a](b:c)", "[a](?b:c)"],
    *["<sub onclick=x>a</sub>", "<kbd><img src=x></kbd>", "[1]\n\n[1]: javascript:x"],
    *["\n<details ontoggle=x><summary>a", "\n<details><summary><script></details>\n"],
]


def _joined(pieces, most):
    return st.lists(pieces, max_size=most).map("".join)


_inline = _joined(st.sampled_from(INLINES), 12)
_line = st.tuples(
    _joined(st.sampled_from(LINE_STARTS), 2), st.sampled_from(LINES) | _inline
).map("".join)

# What means something only once a fence or a `<details>` is open.
_in_markdown = st.sampled_from(
    ["```", "```", "```sh", "  ```", "````", "", "", "a", "Run:", "## b", "long " * 4]
)
_in_details = st.sampled_from(
    [
        *[
            "",
            "",
            "</details>",
            "  </details>",
            "a b c d e f g</details>",
            "- a",
            "> a",
        ],
        *[
            "<details>",
            "<summary>a</summary>",
            "    a",
            "    - a",
            "```",
            "---",
            "שלום",
        ],
    ]
)


def _after(opening, lines):
    prefixes = st.sampled_from([("", ""), ("", ""), ("- ", "  "), ("> ", "> ")])
    return st.builds(
        lambda prefix, rest: prefix[0] + f"\n{prefix[1]}".join([opening, *rest]),
        prefixes,
        st.lists(lines | lines | _line, max_size=12),
    )


markdown = st.one_of(
    _after("```markdown", _in_markdown),
    _after("<details><summary>a</summary>", _in_details),
    st.lists(_line, min_size=3, max_size=12).map("\n".join),
    _joined(st.sampled_from([*INLINES, *LINES, *LINE_STARTS, "\n", "\n\n"]), 40),
    _joined(st.sampled_from([*INLINES, "\n"]) | st.characters(), 40),
)
hostile = _joined(st.sampled_from(ATTACKS) | _line, 8)
# Capitals among marks that hide no words, as an address or a fence's language would.
wordy = _joined(
    st.sampled_from(
        [*"ABCD*_|>-=#[]\\ \n", " word ", "**", "~~ ", " ` ", "\n\n", "\n- ", "\n|-|\n"]
    ),
    50,
)
chunk_sizes = st.lists(st.integers(1, 4) | st.integers(1, 40), min_size=1, max_size=6)


def chunked(text, sizes):
    chunks = []
    for size in cycle(sizes):
        if not text:
            break
        chunks.append(text[:size])
        text = text[size:]
    return chunks


@contextmanager
def small_limits():
    """Makes short texts meet what only long ones would."""
    small = {"SEGMENT_CHARS": 12, "SPAN_CHARS": 24, "LOOKAHEAD_CHARS": 20}
    small |= {"FORMULA_CHARS": 20, "HOLD_CHARS": 10, "DOUBT_CHARS": 6}
    small |= {"SLICE_CHARS": 50, "HIGHLIGHT_LINE_CHARS": 8, "DIRECTION_LETTERS": 8}
    with patch.multiple(limits, **small):
        segments._cut.cache_clear()
        yield
    segments._cut.cache_clear()
