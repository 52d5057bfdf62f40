"""Imports point one way."""

import ast
from graphlib import TopologicalSorter

from support import ROOT

LAYERS = [
    "version errors cards games deals threads",
    "classify",
    "legality tables lookup",
    "ranking pots best_five dealing",
    "arrow schemas reading writing",
    "results matrices frames",
    "jobs",
    "cli __main__ __init__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts[1:]).removesuffix(".__init__"): path
    for path in (ROOT / "cardrank").rglob("*.py")
}


def imports(module):
    for node in ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("cardrank"):
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removeprefix("cardrank.")
                yield name if name in FILES else name.rpartition(".")[0]


def test_no_module_imports_from_a_higher_layer():
    for module in FILES:
        for imported in imports(module):
            assert LEVEL[imported.split(".")[0]] <= LEVEL[module.split(".")[0]], (module, imported)


def test_there_is_no_import_cycle():
    order = TopologicalSorter({module: set(imports(module)) for module in FILES}).static_order()
    assert set(order) == set(FILES)


def test_reading_and_writing_know_no_ranking():
    ranking = {"classify", "tables", "lookup", "ranking", "pots", "best_five"}
    for module in FILES:
        if module.startswith(("reading", "writing")):
            assert not ranking & set(imports(module)), module
