"""Drawing mermaid fences."""

from xml.etree import ElementTree

import pytest

from chatapp import limits
from chatapp.web import diagrams
from streaming.children.child import Bounds
from streaming.children.pool import Pool
from streaming.markdown import render

KINDS = [
    "graph TD\n A[用户] -->|是| B{Ok?}",
    "sequenceDiagram\n 用户->>S: <script>a()</script>",
    'pie\n "用户" : 3\n "b" : 1',
    "stateDiagram-v2\n [*] --> 用户",
    "gantt\n dateFormat YYYY-MM-DD\n section A\n 用户 :a, 2026-01-01, 3d",
    "mindmap\n root\n  用户",
]


def draw(client, source):
    return client.http.post("/diagrams/", data={"source": source})


def test_each_usual_kind_has_a_size_and_keeps_its_chinese_as_text(alice):
    for source in KINDS:
        reply = draw(alice, source)
        assert reply.headers["Content-Type"].startswith("text/plain")
        svg = ElementTree.fromstring(reply.text)
        assert float(svg.get("width")) > 50 < float(svg.get("height"))
        assert "用户" in "".join(svg.itertext())


def test_what_cannot_be_drawn_gives_no_picture(alice):
    too_long = "graph TD\n A-->B\n%%" + "x" * limits.DIAGRAM_CHARS
    for source in ["", "hello", "graph TD\n A[oops -->", "\0", too_long]:
        assert draw(alice, source).status_code == 204


def test_one_that_takes_too_long_is_given_up(alice, monkeypatch):
    hurried = Pool("diagrams", Bounds(seconds=0.001, megabytes=1024), processes=1)
    monkeypatch.setattr(diagrams, "_pool", hurried)
    edges = "".join(f"\n N{a}-->N{b}" for a in range(30) for b in range(30))
    assert draw(alice, f"graph TD{edges}").status_code == 204


@pytest.mark.parametrize(
    ("text", "is_marked"),
    [
        ("```mermaid\ngraph TD\n```\n", True),
        ("- ```Mermaid\n  graph TD\n  ```\n", True),
        ("```mermaid\ngraph TD\n", False),
        ("````mermaid\ngraph TD\n```\n", False),
        ("```python\ngraph\n```\n", False),
    ],
)
def test_only_a_closed_fence_is_marked_for_drawing(text, is_marked):
    for ended in (False, True):
        assert ("data-diagram" in render(text, partial=True, ended=ended)) == is_marked
