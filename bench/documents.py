"""Reading long PDFs, and searching large projects: python -m bench.documents"""

import argparse
import random
import re
import statistics
import sysconfig
import textwrap
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from django.db import connection

from bench.site import fresh_server
from chatapp import limits
from chatapp.attachments.finding import find
from chatapp.attachments.models import Attachment, Passage
from chatapp.fulltext.stems import question_words
from tests.support.client import Client, cookies_for
from tests.support.files import attach, pdf

LINES_PER_PAGE, LINE_CHARS, PAGES_PER_FILE = 34, 95, 100
QUESTIONS, UPLOADS = 300, 3

Ask = Callable[[str, random.Random], str]


def english_pages() -> Iterator[str]:
    """The distinct paragraphs of the installed packages' docstrings."""
    seen, lines = set(), []
    for path in _installed("*.py"):
        source = path.read_text("utf-8", "replace")
        for docstring in source.split('"""')[1::2]:
            for paragraph in re.split(r"\n\s*\n", docstring):
                words = " ".join(re.findall(r"[A-Za-z0-9.,']+", paragraph))
                if len(words) > 60 and words not in seen:
                    seen.add(words)
                    lines += textwrap.wrap(words, LINE_CHARS)
        while len(lines) >= LINES_PER_PAGE:
            yield "\n".join(lines[:LINES_PER_PAGE])
            del lines[:LINES_PER_PAGE]


def chinese_text() -> str:
    """The installed packages' Chinese translations."""
    catalogues = (p for p in _installed("*.po") if "zh_Han" in str(p))
    texts = (path.read_text("utf-8") for path in catalogues)
    found = (it for text in texts for it in re.findall(r'"(.*[一-鿿]{4}.*)"', text))
    return "\n".join(dict.fromkeys(found))


def _installed(pattern: str) -> Iterator[Path]:
    for root in dict.fromkeys(map(sysconfig.get_path, ["purelib", "stdlib"])):
        yield from sorted(Path(root).rglob(pattern))


def english_question(count: int) -> Ask:
    def ask(text: str, chance: random.Random) -> str:
        words = sorted(set(re.findall(r"[a-z]{4,}", text.lower())))
        chosen = chance.sample(words, min(count, len(words)))
        return f"What does it say about {' '.join(chosen)}?"

    return ask


def chinese_question(text: str, chance: random.Random) -> str:
    runs = re.findall(r"[一-鿿]{2,3}", text)
    return f"请问{'、'.join(chance.sample(runs, min(4, len(runs))))}是什么意思？"


def upload_seconds(user: Client, pages: Sequence[str]) -> float:
    data, times = pdf(*pages), []
    for _ in range(UPLOADS):
        started = time.perf_counter()
        attach(user, "long.pdf", data)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def search(name: str, files: Sequence[Attachment], ask: Ask) -> float:
    """Prints how often the passage is among the first five, and gives the time."""
    chance, times, found, vague = random.Random(1), [], 0, 0
    passages = Passage.objects.filter(attachment__in=files).order_by("id")
    long_enough = [p for p in passages if len(p.text.encode()) > 500]
    texts = [passage.text.lower() for passage in passages]
    for passage in chance.sample(long_enough, min(QUESTIONS, len(long_enough))):
        question, started = ask(passage.text, chance), time.perf_counter()
        hits = find(files, question, limits.HITS_PER_SEARCH)
        times.append((time.perf_counter() - started) * 1000)
        found += passage in hits[:5]
        words = question_words(question)
        vague += sum(all(word in text for word in words) for text in texts) > 5
    median, pages = statistics.median(times), sum(file.page_count for file in files)
    print(
        f"{name}, {pages:,} pages: {median:.0f} ms (slowest {max(times):.0f}); "
        f"among the first five: {found / len(times):.1%} of {len(times)}; "
        f"{vague / len(times):.1%} fit more than five"
    )
    return median


def measure_reading(user: Client, pages: Sequence[str]) -> None:
    attach(user, "warm.pdf", pdf(pages[0]))
    short, long = (upload_seconds(user, pages[:count]) for count in (200, 2000))
    print(f"A PDF of 200 pages: {short:.2f} s; of 2,000: {long:.1f} s", end="; ")
    print(f"{long / short:.1f} times")


def measure_searching(user: Client, pages: Sequence[str]) -> None:
    starts = range(0, len(pages), PAGES_PER_FILE)
    ids = [attach(user, "a.pdf", pdf(*pages[n : n + PAGES_PER_FILE])) for n in starts]
    chinese = attach(user, "zh.txt", chinese_text().encode())
    if connection.vendor == "postgresql":  # as autovacuum would have done by then
        connection.cursor().execute("VACUUM ANALYZE")
    files = list(Attachment.objects.filter(id__in=ids))
    for count in 3, 5:
        name, ask = f"{count} English words", english_question(count)
        small, large = (search(name, some, ask) for some in (files[::10], files))
        print(f"{large / small:.1f} times")
    search("4 Chinese words", [Attachment.objects.get(id=chinese)], chinese_question)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    postgres = parser.parse_args().postgres
    pages = list(islice(english_pages(), 5000))
    with fresh_server(postgres, CHAT_LOCAL_MODEL="off") as server:
        user = Client(server.url, cookies_for("alice"))
        user.http.timeout = 120
        measure_reading(user, pages)
        measure_searching(user, pages)


if __name__ == "__main__":
    main()
