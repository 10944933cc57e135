import pytest

from streaming.continuation import join, join_json


@pytest.mark.parametrize(
    ("start", "rest", "whole"),
    [
        ("It is inter", "national.", "It is international."),
        ("It is", " late.", "It is late."),
        ("潮汐是由", "月球引起的。", "潮汐是由月球引起的。"),
        ("It is **ve", "ry** late.", "It is **very** late."),
        ("About 3.", "14, see example.", "About 3.14, see example."),
        ("See example.", "com", "See example.com"),
        ("It is late.", "So we left.", "It is late. So we left."),
        ("First,", "we left.", "First, we left."),
        ("It is late", "## Next", "It is late\n\n## Next"),
        ("- one", "- two", "- one\n- two"),
        ("So 5 ", "- 3 is 2", "So 5 - 3 is 2"),
        ("| a | b |", "| c | d |", "| a | b |\n| c | d |"),
        ("Steps:\n1. Boil the", "1. Boil the water", "Steps:\n1. Boil the water"),
        ("Call `f(a,", "b)`.", "Call `f(a,b)`."),
        ("One\n\n#", "## Two", "One\n\n### Two"),
        ("1. **One*", "*  \nis", "1. **One**  \nis"),
        ("1. One\n ", "  - a", "1. One\n   - a"),
        ("ha", "ha!", "haha!"),
        ("Run:", "```sh\nls\n```", "Run:\n\n```sh\nls\n```"),
        ("```sh\nls\n```", "Done.", "```sh\nls\n```\n\nDone."),
        ("", "Hello", "Hello"),
    ],
)
def test_prose_goes_on_from_where_it_was_cut(start, rest, whole):
    assert join(start, rest, rest_is_cut=False) == whole


@pytest.mark.parametrize(
    ("start", "rest", "whole"),
    [
        ("```py\na\n", "```py\nb\n```\n\nDone.", "```py\na\nb\n```\n\nDone."),
        ("```py\nx = le", "\n```python\nn(a)\n```", "```py\nx = len(a)\n```"),
        ("```py\nx = le", "```\nn(a)\n```", "```py\nx = len(a)\n```"),
        ("```py\nx = le", "n(a)\n```", "```py\nx = len(a)\n```"),
        ("```py\nx = le", "```py\nx = len(a)\n```", "```py\nx = len(a)\n```"),
        ("```py\nf(1)", "```py\nf(2)\n```", "```py\nf(1)\nf(2)\n```"),
        ("```py\nif a:", "```py\n    b\n```", "```py\nif a:\n    b\n```"),
        ("```py\nif a:\n   ", "```py\n    b\n```", "```py\nif a:\n    b\n```"),
        ("```py\na", "```py\n```", "```py\na\n```"),
        ("```py", "```python\na\n```", "```python\na\n```"),
        ("````md\na\n", "```md\nb\n```", "````md\na\nb\n````"),
        ("````\na\n```", "````md\n\nb\n````", "````\na\n```\nb\n````"),
        ("```py\nif a:\n  ", "```py\n  b\n```", "```py\nif a:\n    b\n```"),
        ("~~~\na\n", "```sh\nb\n```\n", "~~~\na\nb\n~~~\n"),
        (
            "1. Run:\n   ```sh\n   a\n",
            "```sh\nb\nc\n```\n2. Go",
            "1. Run:\n   ```sh\n   a\n   b\n   c\n   ```\n2. Go",
        ),
        ("- ```\n  a", "  ```sh\n  b\n  ```", "- ```\n  ab\n  ```"),
        ("> ```\n> a\n", "```sh\nb\n```", "> ```\n> a\n> b\n> ```"),
        # The code was finished, and the model closes the block.
        ("```py\na", "```\n\nDone.", "```py\na\n```\n\nDone."),
        ("```\na\n", "```\nOr:\n```sh\nb\n```", "```\na\n```\nOr:\n```sh\nb\n```"),
        ("```\na", "Next:\n```sh\nb\n```", "```\na\n```\n\nNext:\n```sh\nb\n```"),
    ],
)
def test_code_that_was_cut_ends_up_in_one_block(start, rest, whole):
    assert join(start, rest, rest_is_cut=False) == whole


def test_a_block_can_be_cut_twice():
    twice = join("```py\na\n", "```\nb\n", rest_is_cut=True)
    assert join(twice, "```py\nc\n```", rest_is_cut=False) == "```py\na\nb\nc\n```"


@pytest.mark.parametrize(
    ("start", "rest", "whole"),
    [
        ('{"a": "b,', 'c"}', '{"a": "b,c"}'),
        ('{"a": "b', '```json\nc"}\n```', '{"a": "bc"}'),
        ("```json\n[1", "```json\n2]\n```", "```json\n[12]\n```"),
    ],
)
def test_json_gains_no_character(start, rest, whole):
    assert join_json(start, rest, rest_is_cut=False) == whole
