"""The answers that the mock model gives, with numbered marks to time their way."""

import itertools
import re
import time
from dataclasses import dataclass

from tests.support.model import Call

MARK = re.compile(r"mark\d+x")
TOKEN_CHARS = 4

_SECTION = """\
## Section {}

A stream is **saved first** and *shown second*, so `resume(cursor)` can always \
carry on from the place where a reader left off at {}.

每一段文字都先写入数据库，然后才显示在页面上。

- Keep the cursor with the text
- Send only what has changed {}

1. Read the next record
2. Apply it to the page

```python
def resume(chunks, cursor):
    for number, chunk in enumerate(chunks):
        if number >= cursor:  # not yet seen
            yield chunk.strip("-")
    return len(chunks)
```

| Step | Place | Cost |
|---|---|---|
| Decode | provider | small |
| Commit | writer | shared |
| Render | feed | {} |

"""


@dataclass(frozen=True)
class Workload:
    sections: int
    tokens_per_second: int
    patience_seconds: int  # for the page, once the model has finished

    @property
    def text(self) -> str:
        marks = (f"mark{number}x" for number in itertools.count())
        sections = [
            _SECTION.format(*itertools.islice(marks, _SECTION.count("{}")))
            for _ in range(self.sections)
        ]
        return f"{''.join(sections)}That is all {next(marks)}"

    def recite(self, call: Call) -> dict[str, float]:
        """Returns the time at which each mark's last token left, in their order."""
        text, started, left_at = self.text, time.monotonic(), []
        for number, at in enumerate(range(0, len(text), TOKEN_CHARS)):
            due = started + number / self.tokens_per_second
            time.sleep(max(0, due - time.monotonic()))
            left_at.append(time.time())
            call.say(text[at : at + TOKEN_CHARS])
        call.finish()
        return {
            mark[0]: left_at[(mark.end() - 1) // TOKEN_CHARS]
            for mark in MARK.finditer(text)
        }

    def check(self, shown: str) -> None:
        """Every word must be there, in order. A page may add labels of its own."""
        at = 0
        for word in re.findall(r"[^\W\d]\w*", self.text.replace("```python", "")):
            found = shown.find(word, at)
            if found < 0:
                raise RuntimeError(f"No {word!r} after {shown[:at][-80:]!r}")
            at = found + len(word)


FIRST = Workload(sections=1, tokens_per_second=200, patience_seconds=120)
USUAL = Workload(sections=30, tokens_per_second=200, patience_seconds=120)  # 20 KB
FAST = Workload(sections=150, tokens_per_second=1000, patience_seconds=20)  # 100 KB
