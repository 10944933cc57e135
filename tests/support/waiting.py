import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

# Only a failing test ever waits this long.
PATIENCE = 30


def until(condition):
    """Return the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def run(coroutine):
    """Like asyncio.run, on a thread: Playwright keeps a loop running on this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()
