"""What is gzipped, and what must not be."""

from tests.support.holdfast import ROOT

SCRIPT = "/static/js/page.js"


def test_pages_and_static_files_are_gzipped_and_streams_are_not(alice):
    source = (ROOT / SCRIPT.lstrip("/")).read_bytes()
    for accepted, encoding in ("gzip", "gzip"), ("gzip;q=0", None), ("br", None):
        headers = {"Accept-Encoding": accepted}
        script = alice.http.get(SCRIPT, headers=headers)
        assert script.headers.get("Content-Encoding") == encoding
        assert script.headers["Vary"] == "Accept-Encoding"
        assert script.headers["Content-Type"].startswith("text/javascript")
        assert script.content == source
        headers["If-None-Match"] = script.headers["ETag"]
        assert alice.http.get(SCRIPT, headers=headers).status_code == 304
    assert alice.http.get(SCRIPT, headers={"Range": "bytes=0-9"}).content == source[:10]

    assert alice.http.get("/").headers["Content-Encoding"] == "gzip"
    with alice.stream(alice.send("Hi").answer.id) as stream:
        assert "Content-Encoding" not in stream.headers
    assert "Content-Encoding" not in alice.http.get("/export/").headers
