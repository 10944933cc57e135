import pytest

from streaming import sse
from streaming.reasons import StreamError
from tests.support.sse_cases import CASES, LIMIT, cuts


def decode(chunks):
    decoder, records = sse.Decoder(LIMIT), []
    try:
        for chunk in chunks:
            for record in decoder.feed(chunk):
                records.append(list(record))
            assert decoder.carry <= LIMIT
    except StreamError as error:
        return records, error.reason
    return records, "truncated_record" if decoder.carry else None


@pytest.mark.parametrize("name", CASES)
def test_a_cut_at_any_byte_changes_nothing(name):
    data, records, reason = CASES[name]
    for chunks in cuts(data):
        assert decode(chunks) == (records, reason)


def test_one_huge_chunk_yields_one_record_per_demand():
    decoder = sse.Decoder(LIMIT)
    chunk = b"".join(b"data: %d\n\n" % n for n in range(50_000)) + b"data: \xff\n\n"
    records = decoder.feed(chunk)
    for n in range(50_000):
        assert next(records).data == str(n)
        assert decoder.carry == 0
    # Only now is the bad record reached, so nothing was decoded ahead of demand.
    with pytest.raises(StreamError):
        next(records)


def test_an_error_field_is_an_error_event():
    assert decode([b'error: {"code":500}\n\n']) == ([["error", '{"code":500}']], None)
