import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

# Only a failing test ever waits this long.
PATIENCE = 30


def until(condition, patience=PATIENCE):
    """Return the condition's first true value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < patience, "the condition never came true"
        time.sleep(min(0.02 + waited / 10, 0.25))  # looking takes CPU from the server
    return value


def on_a_thread(work, *arguments):
    """For what needs an event loop of its own: Playwright keeps one on this thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *arguments).result()


def in_background(work):
    """Start it, and return a function that waits for its result."""
    thread = ThreadPoolExecutor(1)
    future = thread.submit(work)
    thread.shutdown(wait=False)
    return partial(future.result, PATIENCE)


def run(coroutine):
    return on_a_thread(asyncio.run, coroutine)
