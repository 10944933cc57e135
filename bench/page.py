"""What a reader's browser meets: python -m bench.page"""

import logging
import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import BrowserContext, sync_playwright

from bench.paced_model import real_answers
from bench.site import fresh_server
from tests.support.client import cookies_for
from tests.support.history import long_chat
from tests.support.model import ModelServer
from tests.support.nginx import Nginx
from tests.support.tab import Tab

ANSWER_CHARS, FRAME_CHARS, REPEATS = 50_000, 200, 3


def main_thread_seconds(profile: BrowserContext, url: str, model: ModelServer) -> float:
    """CPU time for one long answer."""
    with profile.new_page() as page:
        page.goto(url)
        tab, tools = Tab(page), profile.new_cdp_session(page)
        tab.send("Write at length")
        call, text = model.next_call(), "\n\n".join(real_answers())[:ANSWER_CHARS]
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        for at in range(0, len(text), FRAME_CHARS):
            call.say(text[at : at + FRAME_CHARS])
            time.sleep(0.05)
        metrics = tools.send("Performance.getMetrics")["metrics"]
        call.finish()
    return next(float(m["value"]) for m in metrics if m["name"] == "TaskDuration")


def first_token_ms(profile: BrowserContext, url: str, model: ModelServer) -> float:
    with profile.new_page() as page:
        page.goto(url)
        Tab(page).send("Hi")
        call, started = model.next_call(), time.monotonic()
        call.say("First, ")
        page.wait_for_function("() => thread.textContent.includes('First,')")
        return (time.monotonic() - started) * 1000


def main() -> None:
    logging.disable(logging.INFO)  # each earlier answer would log its ending
    model = ModelServer()
    settings = {
        "CHAT_OPENAI_BASE_URL": f"{model.url}/v1",
        "CHAT_OPENAI_MODELS": "alpha",
    }
    with ExitStack() as stack:
        nginx = Nginx(
            Path(stack.enter_context(tempfile.TemporaryDirectory())) / "nginx"
        )
        stack.callback(nginx.stop)
        settings["CHAT_PUBLIC_URL"] = nginx.plain_url
        server = stack.enter_context(fresh_server(False, **settings))
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        profile = browser.new_context()
        for name, value in cookies_for("alice").items():
            profile.add_cookies([{"name": name, "value": value, "url": server.url}])

        for length in (2, 500):
            seconds = []
            for _ in range(REPEATS):
                url = server.url + long_chat(length).get_absolute_url()
                seconds.append(main_thread_seconds(profile, url, model))
            print(f"50 KB after {length} messages: {statistics.median(seconds):.2f} s")

        nginx.start_with_defaults(server.port, "gzip on; gzip_types *;")
        waits = [first_token_ms(profile, nginx.plain_url, model) for _ in range(9)]
        print(
            f"First token to the page, through nginx: {statistics.median(waits):.0f} ms"
        )
    model.stop()


if __name__ == "__main__":
    main()
