"""Each package that the code imports is declared, and not just brought by another."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.holdfast import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
TO_RUN = PROJECT["project"]["dependencies"]
TO_DEVELOP = TO_RUN + PROJECT["dependency-groups"]["dev"]


def imports_under(node):
    """The top-level names, except those that only a type checker imports."""
    match node:
        case ast.Import(names=aliases):
            yield from (alias.name.partition(".")[0] for alias in aliases)
        case ast.ImportFrom(module=module, level=0):
            yield module.partition(".")[0]
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from imports_under(child)


@pytest.mark.parametrize(
    ("folders", "requirements"),
    [
        pytest.param({"chatapp", "streaming"}, TO_RUN, id="the product"),
        pytest.param({"bench", "tests"}, TO_DEVELOP, id="its tests"),
    ],
)
def test_each_import_is_declared(folders, requirements):
    declared = {canonicalize_name(Requirement(it).name) for it in requirements}
    providers = packages_distributions()
    imported = {
        name
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
        for name in imports_under(ast.parse(path.read_bytes()))
    }
    foreign = imported - {"chatapp", "streaming", *folders, *sys.stdlib_module_names}
    # One that this platform has no build of is known only by its own name.
    undeclared = {
        name
        for name in foreign
        if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))
    }
    assert (undeclared, "django" in foreign) == (set(), True)
