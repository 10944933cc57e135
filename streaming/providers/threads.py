"""The blocking steps of asking a model: building a request, and looking up a host."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


async def run_on_new_thread(work: Callable[..., T], *arguments: object) -> T:
    """As `asyncio.to_thread`, but with no pool in which to queue behind slow work.

    An answer takes one such step at a time, so admission bounds the threads.
    """
    thread = ThreadPoolExecutor(1, "provider")
    try:
        return await asyncio.wrap_future(thread.submit(work, *arguments))
    finally:
        thread.shutdown(wait=False)
