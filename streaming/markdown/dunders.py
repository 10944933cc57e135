"""Names such as `__init__`, which CommonMark would make bold."""

import re

from .scanner import Scanner

# A list, since nothing else tells `__init__` from `__bold__`.
_DUNDER = re.compile(
    r"""__(?:
        init | new | del | repr | str | bytes | format | hash | bool | int | float
      | call | len | iter | next | reversed | contains | missing | index | dir
      | a?enter | a?exit | aiter | anext | await | (?:deep)?copy | reduce | sizeof
      | (?:get|set|del)(?:attr|item) | getattribute | [gs]etstate | get | set | delete
      | eq | ne | lt | le | gt | ge | neg | pos | abs | invert | round
      | [ir]?(?:add|sub|mul|matmul|truediv|floordiv|mod|pow|and|or|xor|[lr]shift)
      | post_init | init_subclass | set_name | class_getitem
      | name | qualname | main | file | path | doc | all | version | author | package
      | module | spec | class | dict | slots | bases | mro | subclasses | annotations
      | builtins | import | future | debug | code | closure | globals | defaults
      | wrapped | cause | context | traceback | weakref | pycache | tablename
      | proto | tests | mocks | FILE | LINE | DIR | func
    )__(?!_)""",
    re.VERBOSE,
)


def dunder(state: Scanner, silent: bool) -> bool:
    match = _DUNDER.match(state.src, state.pos, state.posMax)
    return match is not None and state.keep(silent, match[0])
