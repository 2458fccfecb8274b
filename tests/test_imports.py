"""Imports run one way."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import tonotope

LIBRARY = Path(tonotope.__file__).parent
SCIENCE = {"decoding", "strf", "identification"}
SHARED = {"_checks", "_conditions", "_curves", "limits"}
BASE = {*SHARED, "__version__", "options", "paths"}
MAY_IMPORT = {
    **dict.fromkeys([*BASE, "__init__"], frozenset()),
    **dict.fromkeys(SCIENCE, SHARED),
    "results": BASE,
    "recordings": {*BASE, "results"},
    "teaching": {"paths"},
    "analysis": {*BASE, *SCIENCE, "results", "recordings"},
    "publishing": {*BASE, "recordings", "teaching"},
    "cli_analyse": {*BASE, "analysis", "recordings", "results"},
    "cli": {*BASE, "cli_analyse", "publishing", "recordings"},
}
MODULES = [file.relative_to(LIBRARY) for file in sorted(LIBRARY.rglob("*.py"))]


def imports(module):
    package = ".".join(["tonotope", *module.parts[:-1]])
    for node in ast.walk(ast.parse((LIBRARY / module).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*base.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_imports_run_one_way(module):
    own = module.parts[0].removesuffix(".py")
    found = list(imports(module))
    assert {name[1] for name in found if name[0] == "tonotope"} - {own} <= MAY_IMPORT[
        own
    ]
    if own in SCIENCE and module.name != "plots.py":
        assert "matplotlib" not in {name[0] for name in found}
