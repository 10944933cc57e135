from hypothesis import given
from hypothesis import strategies as st

from streaming.codec import decode, encode
from streaming.deltas import Reasoning, Text, ToolCall, fold, split

words = st.text("ab", min_size=1, max_size=5)
deltas = st.lists(
    st.builds(Text, words)
    | st.builds(Reasoning, words)
    | st.builds(ToolCall, words, st.integers(0, 2))
)


@given(deltas, st.integers(0, 10))
def test_the_parts_do_not_depend_on_where_the_ticks_fell(said, tick):
    batches = fold(said[:tick]) + fold(said[tick:])
    stored = [encode(chunk) for part in batches for chunk in split(part, 3)]
    assert all(len(chunk["text"]) <= 3 for chunk in stored)
    assert fold(map(decode, stored)) == fold(said)
