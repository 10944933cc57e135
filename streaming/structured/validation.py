"""JSON Schema, in a child process: a pattern or a `$ref` can run for ever.

The checks of one `owner`, which is a user's id, run in turn and delay nobody else's.
"""

import asyncio
from collections.abc import Hashable

from streaming.children.child import Bounds
from streaming.children.pool import Pool
from streaming.children.protocol import ChildError
from streaming.structured import checker

BOUNDS = Bounds(
    seconds=10,  # a 1 MB value takes about one
    megabytes=512,  # several times what the longest answer takes, parsed
    niceness=5,  # any nicer, and a busy machine would leave it too little of its time
)

_pool = Pool("schemas", BOUNDS)


def problem_with_schema(schema: str, *, owner: Hashable = None) -> str:
    """Where and why the text is not a usable schema, or nothing if it is one."""
    try:
        return _pool.submit(owner, checker.check, schema).result()
    except ChildError:
        return checker.NOT_APPLIED


async def problem_with_value(schema: str, value: str, *, owner: Hashable = None) -> str:
    """Where and why the text does not satisfy the schema, or nothing if it does."""
    checking = _pool.submit(owner, checker.check, schema, value)
    try:
        return await asyncio.wrap_future(checking)
    except ChildError:
        return checker.NOT_APPLIED
