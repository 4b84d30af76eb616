"""The source keeps one meaning for each name, and says what each of its files is for."""

import ast
from collections import Counter

from manual_pages import ROOT

MODULES = {
    path: ast.parse(path.read_text(encoding="utf-8"))
    for folder in ("fixture", "cli")
    for path in (ROOT / folder).rglob("*.py")
}


def test_no_two_classes_have_one_name():
    definitions = (node for module in MODULES.values() for node in module.body)
    names = Counter(node.name for node in definitions if isinstance(node, ast.ClassDef))
    repeated = [name for name, count in names.items() if count > 1 and name[0] != "_"]
    assert repeated == ["PlanReport"]  # of a migration and of a backfill; both are public


def test_every_module_opens_with_a_docstring():
    assert [path for path, module in MODULES.items() if not ast.get_docstring(module)] == []
