"""An answer's words without their markup, and the way back from folded text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatapp.chat.shown_text import shown_text
from chatapp.fulltext.folding import fold, unfold


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("***a*** **b *c*** ~~d~~ __e__ _f_", "a b c d e f"),
        ("**注意：**正文，*深*度", "注意：正文，深度"),
        ("It was **cut sho", "It was cut sho"),
        ("# A #\n> - [x] b\n\n---\n1. c", "A b 1. c"),
        ("| a | b\\|c |\n|:--|--:|\n| d<br>e | `f` |", "a b|c d e f"),
        ('[深度](http://a.b/c_(d) "e")学习 ![f](g)', "深度学习 f"),
        ("[![a](b)](c) <https://d.e/_f_>", "a https://d.e/_f_"),
        ("[深度][d]学习 a[i][j]\n\n[d]: /e", "深度学习 a[i][j] [d]: /e"),
        ("a[1][2]\n\n[1]: /b\n[2]: /c", "a[1][2] [1]: /b [2]: /c"),
        (
            "R&amp;D &#x6df1;&#24230; &amp;lt; &notit; &#0;",
            "R&D 深度 &lt; &notit; \ufffd",
        ),
        (r"\*a\* snake\_case \[1\] \$5", "*a* snake_case [1] $5"),
        ("H<sub>2</sub>O <kbd>Esc</kbd> <b>", "H2O Esc <b>"),
        ("`**a** &amp;` ``b`c`` **`d`**", "**a** &amp; b`c d"),
        ("```py\n# a\n**b\\_\n```\n**c**", "# a **b\\_ c"),
        ("- ~~~\n  *a*\n  ~~~\n```\n*b*", "*a* *b*"),
        ("```md\n```sh\na\n```\n# b\n```\n**c**", "```sh a ``` # b c"),
        (r"$a_1*b*c$ \(d\,e\) $$f_g$$ \[ h^2 \]", r"a_1*b*c d\,e f_g h^2"),
    ],
)
def test_markup_is_taken_out(markdown, shown):
    assert shown_text([("text", markdown)]) == shown


@pytest.mark.parametrize(
    "text",
    [
        "snake_case_name and __init__",
        "2 * 3 * 4, 512*64 and 2**10",
        "from $3m to $7m, or $5 (or 4$)",
        r"C:\Users\me\.ssh\_a and \\server\share",
        "C# and #1, a | b, x > -1",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert shown_text([("text", text)]) == text


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        (r'{"a": ["b\nc", 1.50, null]}', "a: b c, 1.50, null"),
        ('```json\n{"\\u6df1": "**[d]**"}\n```', "深: **[d]**"),
        (r'["\\n \"e\" \ud83d\ude00 \ud83d"]', '\\n "e" 😀 \ufffd'),
        (r'{"a": "cut\tsho', "a: cut sho"),
    ],
)
def test_json_is_decoded(data, shown):
    assert shown_text([("data", data)]) == shown


def test_only_the_answer_itself_counts():
    parts = [("text", "a"), ("reasoning", "b"), ("tool-call", "{}"), ("text", "c")]
    assert shown_text(parts) == "a c"


@given(st.lists(st.sampled_from(["ß", "æ", "ﾃﾞ", "e\u0301", "بَ", "ـ", "कि", "a" * 500])))
def test_a_place_in_folded_text_leads_back_to_its_character(characters):
    before = "".join(characters)
    text = f"{before}ﾊﾟ{before}"
    assert unfold(text, fold(text).index("パ")) == (len(before), len(before) + 2)
