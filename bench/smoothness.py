"""How evenly an answer appears, and what that costs the browser."""

import argparse
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import Browser, Page, expect

from bench import checkouts
from bench.peers.visit import chromium
from bench.peers.workload import FIRST, Workload
from tests.support.holdfast import Holdfast, manage
from tests.support.model import ModelServer

RUNS = 3
WORKLOADS = [
    Workload(sections=3, tokens_per_second=50, patience_seconds=60),
    Workload(sections=12, tokens_per_second=200, patience_seconds=60),
]

# For each frame that changes it, the time and the number of characters in view.
_WATCH_FRAMES = """() => {
    const frames = [];
    const count = (ends) => {
        const range = new Range();
        range.setStart(ends.startContainer, ends.startOffset);
        range.setEnd(ends.endContainer, ends.endOffset);
        return String(range).length;
    };
    const look = (time) => {
        const prose = document.querySelector("[data-status=streaming] .prose");
        const [unshown] = CSS.highlights.get("unshown") ?? [];
        const shown = (prose?.textContent.length ?? 0) - (unshown ? count(unshown) : 0);
        if (shown && shown !== frames.at(-1)?.[1]) frames.push([time, shown]);
        requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
    return frames;
}"""

Figures = dict[str, float]


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.smoothness", description=__doc__)
    checkouts.add_against(parser)
    chosen = checkouts.chosen(parser.parse_args())
    with ExitStack() as stack:
        model = stack.enter_context(ModelServer())
        browser = stack.enter_context(chromium())
        pages = {c: stack.enter_context(_page(c, browser, model)) for c in chosen}
        for workload in WORKLOADS:
            runs = defaultdict(list)
            for checkout in chosen * RUNS:
                page = pages[checkout]
                figures = _steps(page, model, workload) | _cost(page, model, workload)
                runs[checkout].append(figures)
            for checkout, results in runs.items():
                print(f"{checkout.name}, at {workload.tokens_per_second} tokens/s")
                for name in results[0]:
                    print(
                        f"  {name}: {statistics.median(r[name] for r in results):.0f}"
                    )


@contextmanager
def _page(
    checkout: checkouts.Checkout, browser: Browser, model: ModelServer
) -> Iterator[Page]:
    """Signed in to that checkout's server, which has given an answer before."""
    password = "only-for-the-benchmark"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {
            "CHAT_OPENAI_BASE_URL": f"{model.url}/v1",
            "CHAT_TITLE_MODEL": "off",
        }
        server = Holdfast(folder, settings, checkout.manage).start()
        stack.callback(server.kill)
        manage(
            folder,
            *["createsuperuser", "--noinput", "--username=alice", "--email="],
            command=checkout.manage,
            DJANGO_SUPERUSER_PASSWORD=password,
        ).check_returncode()
        page = stack.enter_context(browser.new_page(base_url=server.url))
        page.goto("/accounts/login/")
        page.fill("[name=login]", "alice")
        page.fill("[name=password]", password)
        page.press("[name=password]", "Enter")
        page.wait_for_url("/")
        _ask(page, model, FIRST)
        yield page


def _ask(page: Page, model: ModelServer, workload: Workload) -> None:
    page.fill("textarea[name=content]", "Write at length")
    page.keyboard.press("Enter")
    workload.recite(model.next_call())
    ended = page.locator("article[data-status=complete]")
    expect(ended).to_be_attached(timeout=workload.patience_seconds * 1000)


def _steps(page: Page, model: ModelServer, workload: Workload) -> Figures:
    page.goto("/")
    watch = page.evaluate_handle(_WATCH_FRAMES)
    _ask(page, model, workload)
    steps = list(pairwise(watch.json_value()))
    sizes = statistics.quantiles((now[1] - was[1] for was, now in steps), n=10)
    gaps = statistics.quantiles((now[0] - was[0] for was, now in steps), n=10)
    return {
        "steps": len(steps),
        "characters a step, median": sizes[4],
        "characters a step, p90": sizes[8],
        "ms between steps, median": gaps[4],
        "ms between steps, p90": gaps[8],
    }


def _cost(page: Page, model: ModelServer, workload: Workload) -> Figures:
    """In a run of its own, since watching asks for every frame."""
    page.goto("/")
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_ms() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return (
            next(float(m["value"]) for m in metrics if m["name"] == "TaskDuration")
            * 1000
        )

    before = busy_ms()
    _ask(page, model, workload)
    spent = busy_ms() - before
    tools.detach()
    return {"main thread, ms": spent}


if __name__ == "__main__":
    main()
