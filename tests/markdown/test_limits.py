"""Text past a limit, or that the renderer fails on, is shown as plain text."""

from unittest.mock import patch

import pytest

from streaming import limits
from streaming.markdown import View, builder, diff, highlight, render
from tests.markdown import dom, texts
from tests.markdown.cases import outline


def tags(text):
    return [tag.name for tag in dom.parse(render(text)).walk()]


def streamed(text, size):
    page = dom.parse("")
    for ops, _ in dom.frames(texts.chunked(text, [size])):
        dom.apply(page, ops)
    return page


@pytest.mark.usefixtures("no_fallback")
class TestLimits:
    @pytest.mark.parametrize(("marker", "tag"), [("> ", "blockquote"), ("- ", "li")])
    def test_blocks_nested_too_deeply_keep_their_words(self, marker, tag):
        text = marker * 500 + "**deep**"
        assert 0 < tags(text).count(tag) <= limits.BLOCK_DEPTH
        assert dom.parse(render(text)).text.endswith(marker + "**deep**")

    def test_emphasis_nested_too_deeply_keeps_its_marks(self):
        text = "*a " * 20 + "b" + " c*" * 20
        assert tags(text).count("em") == limits.INLINE_DEPTH
        assert dom.parse(render(text)).text.count("*") == 2 * (20 - limits.INLINE_DEPTH)

    def test_brackets_that_never_close_are_text(self):
        text = "[a[b]" * 500
        assert dom.parse(render(text)).text == text

    def test_a_table_with_too_many_columns_is_text(self):
        def table(columns):
            return f"{'|a' * columns}|\n{'|-' * columns}|"

        assert "table" in tags(table(limits.TABLE_COLUMNS))
        assert "table" not in tags(table(limits.TABLE_COLUMNS + 1))

    def test_rows_past_the_limit_of_cells_are_text(self, monkeypatch):
        monkeypatch.setattr(limits, "TABLE_CELLS", 2)
        html = outline(render("|a|b|\n|-|-|\n|1|2|\n|*3*|4|"))
        assert "<td>1</td><td>2</td></tr><tr><td>|*3*|4|</td>" in html

    def test_a_sparse_table_stays_small(self):
        text = f"{'|a' * 60}|\n{'|-' * 60}|\n" + "|b\n" * 250
        assert tags(text).count("td") == 2 * 250

    def test_an_answer_that_is_too_long_is_text(self):
        text = "**a** <b>\n" * (limits.MARKDOWN_CHARS // 10) + "."
        [paragraph] = dom.parse(render(text)).children
        assert (paragraph.attrs["class"], paragraph.text) == ("plain", text)

    def test_an_answer_may_become_too_long_as_it_streams(self, monkeypatch):
        monkeypatch.setattr(limits, "MARKDOWN_CHARS", 50)
        text = "**a** <b>\n" * 10
        assert streamed(text, 7) == dom.parse(render(text))
        assert streamed(text, 7).text == text

    @pytest.mark.parametrize("size", [333, 4999])
    def test_what_follows_a_block_that_cannot_be_frozen_is_text(self, size):
        text = "**start**\n\n# " + "word " * 3000 + "\n\n**end**"
        page = streamed(text, size)
        assert page == dom.parse(render(text))
        assert [tag.name for tag in page.walk()] == ["p", "strong", "h1", "p"]
        assert page.text.replace(" ", "").endswith("word" * 3000 + "\n\n**end**")

    @pytest.mark.parametrize(
        "latex",
        [
            "{" * 300 + "x" + "}" * 300,
            r"\sqrt" * 300 + " x",
            "x^{" * 70 + "x" + "}" * 70,
        ],
    )
    def test_a_formula_nested_too_deeply_is_its_source(self, latex):
        assert dom.parse(render(rf"\({latex}\)")).text == rf"\({latex}\)"

    def test_a_formula_with_many_open_brackets_still_converts(self):
        assert "math" in tags(rf"\({'[0,1) ' * 60}\)")

    def test_a_long_line_of_code_is_whole(self):
        line = "x = 1; " * 3000
        assert dom.parse(render(f"```python\n{line}\n```")).text == f"{line}\n"


class TestFailures:
    TEXT = "# Secret\n\n<b>**words**</b>"

    def test_the_text_is_shown_and_is_not_logged(self, caplog):
        with patch.object(builder, "inline_nodes", side_effect=KeyError(self.TEXT)):
            [paragraph] = dom.parse(render(self.TEXT)).children
        assert paragraph.children == [dom.Text(self.TEXT)]
        assert "KeyError" in caplog.text
        assert "Secret" not in caplog.text

    def test_a_stream_goes_on_as_plain_text(self):
        first = View().extend(self.TEXT[:12])
        with patch.object(builder, "inline_nodes", side_effect=RecursionError):
            second = first.extend(self.TEXT[12:18])
        last = second.extend(self.TEXT[18:]).end(complete=True)
        page = dom.parse(first.html)
        dom.apply(page, diff(first, second))
        dom.apply(page, diff(second, last))
        assert page.text == self.TEXT

    def test_a_failure_at_the_end_loses_nothing(self):
        view = View().extend(self.TEXT)
        with patch.object(builder, "inline_nodes", side_effect=ValueError):
            assert dom.parse(view.end(complete=True).html).text == self.TEXT

    def test_a_failing_sanitizer_lets_no_markup_through(self):
        with patch("streaming.markdown.sanitize._cleaned", side_effect=ValueError):
            [paragraph] = dom.parse(render(self.TEXT)).children
        assert paragraph.children == [dom.Text(self.TEXT)]

    def test_a_failing_lexer_costs_only_the_colours(self):
        with patch.object(highlight, "_lex", side_effect=ValueError):
            html = render("```python\nif never_seen\n```")
        assert outline(html) == r"<pre python>if never_seen\n</pre>"
