"""The JavaScript decoder, on the same cases as its Python twin."""

import json
from base64 import b64encode

from streaming.limits import BROWSER
from tests.support.sse_cases import CASES, LIMIT, cuts

SMALL = BROWSER | dict.fromkeys(["recordBytes", "recordChars", "carryBytes"], LIMIT)

DECODE = """async ([streams, limits]) => {
    const { records } = await import("/static/js/sse.js");
    const results = [];
    for (const chunks of streams) {
        const found = [];
        let reason = null;
        const body = new ReadableStream({
            pull(source) {
                if (!chunks.length) return source.close();
                const bytes = atob(chunks.shift());
                source.enqueue(Uint8Array.from(bytes, (c) => c.charCodeAt(0)));
            },
        });
        try {
            for await (const r of records(body, limits)) found.push([r.event, r.data]);
        } catch (error) {
            reason = error.reason;
        }
        results.push([found, reason]);
    }
    return JSON.stringify(results);
}"""

SLOW_CONSUMER = """async ([count, limits]) => {
    const { Decoder, records } = await import("/static/js/sse.js");
    const seen = { decoded: 0, ahead: 0, carry: 0, reads: 0, inOrder: 0 };
    const { feed } = Decoder.prototype;
    Decoder.prototype.feed = function* (chunk) {
        for (const record of feed.call(this, chunk)) {
            seen.decoded++;
            seen.carry = Math.max(seen.carry, this.carry);
            yield record;
        }
    };
    const text = Array.from({ length: count }, (_, n) => `data: ${n}\\n\\n`).join("");
    const pull = (source) => {
        seen.reads++;
        source.enqueue(new TextEncoder().encode(text));
    };
    let cancelled = false;
    const cancel = () => (cancelled = true);
    const body = new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
    let taken = 0;
    for await (const record of records(body, limits)) {
        seen.inOrder += record.data === String(taken++);
        if (taken % 1000 === 0) await new Promise((done) => setTimeout(done));
        seen.ahead = Math.max(seen.ahead, seen.decoded - taken);
        if (taken === count) break;
    }
    return { ...seen, cancelled };
}"""


def decode(tab, streams, limits):
    encoded = [[b64encode(chunk).decode() for chunk in chunks] for chunks in streams]
    return json.loads(tab.page.evaluate(DECODE, [encoded, limits]))


def test_a_cut_at_any_byte_changes_nothing(tab):
    for name, (data, records, reason) in CASES.items():
        streams = list(cuts(data))
        assert decode(tab, streams, SMALL) == [[records, reason]] * len(streams), name


def test_one_huge_chunk_yields_one_record_per_demand(tab):
    assert tab.page.evaluate(SLOW_CONSUMER, [50_000, SMALL]) == {
        "decoded": 50_000,
        "inOrder": 50_000,
        "ahead": 0,
        "carry": 0,
        "reads": 1,
        "cancelled": True,
    }


def test_each_limit_holds_by_itself(tab):
    stream = [b"data: a\n\n", "data: 字字字\n\n".encode()]
    both = [["message", "a"], ["message", "字字字"]]
    for name, enough, reason in [
        ("recordBytes", 15, "oversized_record"),
        ("recordChars", 9, "oversized_record"),
        ("carryBytes", 15, "oversized_record"),
        ("records", 2, "oversized_stream"),
        ("totalBytes", 26, "oversized_stream"),
    ]:
        assert decode(tab, [stream], BROWSER | {name: enough}) == [[both, None]]
        too_little = BROWSER | {name: enough - 1}
        assert decode(tab, [stream], too_little) == [[both[:1], reason]]
