"""JSON Schema, in a process of its own: a pattern or a `$ref` can run for ever."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from streaming import limits
from streaming.structured import checker
from streaming.structured.parsing import parse, unfenced
from streaming.text import storable

_threads = ThreadPoolExecutor(limits.SCHEMA_PROCESSES, "schema")


def problem_with_schema(schema: str) -> str:
    """Where and why the text is not a usable schema, or nothing if it is one."""
    return _threads.submit(_check, schema).result()


async def problem_with_value(schema: str, value: str) -> str:
    """Where and why the text does not satisfy the schema, or nothing if it does."""
    return await asyncio.wrap_future(_threads.submit(_check, schema, value))


def _check(*texts: str) -> str:
    try:
        parse(texts[-1])
    except ValueError as error:
        return f"JSON: {error}"
    run = subprocess.run(
        [sys.executable, "-P", checker.__file__, str(limits.SCHEMA_SECONDS)],
        input=f"[{','.join(map(unfenced, texts))}]".encode(),
        capture_output=True,
    )
    if run.returncode:
        return "$: the schema could not be applied in time, or refers to itself"
    problem: str = json.loads(run.stdout)
    if len(problem) > 2 * (half := limits.PROBLEM_CHARS // 2):
        problem = f"{problem[:half]} … {problem[-half:]}"  # the value is in the middle
    return storable(problem)
