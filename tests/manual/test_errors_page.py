"""docs/errors.md lists each name that a report can print, and quotes real messages."""

import ast
import json
import re
from typing import get_args, get_type_hints

import pytest
from manual_pages import ROOT, assert_shows, blocks

from fixture.cases import Case, Severity
from fixture.cli.terminal import print_findings
from fixture.commands.save.describe import _NEEDED_GRANTS
from fixture.db.failures import ErrorKind
from fixture.report.dual import DifferenceKind, StepVerdict, ToleranceKind
from fixture.report.findings import Example, Finding
from fixture.report.reports import Check, MutantOutcome
from fixture.report.verdict import SealEventName
from fixture.verify.row_comparer import _MESSAGES

PAGE = (ROOT / "docs/errors.md").read_text(encoding="utf-8")

# The calls that take the name of a finding or a check, and the position of that argument.
NAME_POSITIONS = {
    r"\w*Finding|_Fault|finding|kind": 2,  # the last two are variables that hold a class
    r".*bound\.finding|plan\.refuse|self\._warn": 0,
    r"(self|saved|uncounted)\.findings|checklist\.(add|skip)|Check": 1,
}
# The files that compute a name, with the names that no call or type gives. If a new file computes
# one, it may be a new wrapper: add its call above.
COMPUTED = {
    "checks.py": ["apart from …"],
    "describe.py": [f"{programs}_unknown" for programs in _NEEDED_GRANTS],
    "project.py": ["routines_unknown", "triggers_unknown"],
    "row_comparer.py": list(_MESSAGES),
    **dict.fromkeys(["bound.py", "checklist.py", "identities.py", "saved_values.py"], ()),
    **dict.fromkeys(["row_sender.py", "seal.py", "set_aside.py", "verify.py"], ()),
    "warnings.py": ["unforeseen", "cached_ids", "unknown_counter"],
    "write_plan.py": (),
}


@pytest.fixture(scope="module")
def nodes():
    """Every node of the product's syntax trees, with the name of its file."""
    paths = (path for package in ("fixture", "cli") for path in (ROOT / package).rglob("*.py"))
    return [(path.name, node) for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]


def name_arguments(call):
    for callee, position in NAME_POSITIONS.items():
        if re.fullmatch(callee, ast.unparse(call.func)):
            yield from call.args[position : position + 1]
            yield from (keyword.value for keyword in call.keywords if keyword.arg == "kind")


def names_in_calls(nodes):
    for file, node in nodes:
        for name in name_arguments(node) if isinstance(node, ast.Call) else ():
            if isinstance(name, ast.Constant):
                yield name.value
            elif not re.fullmatch(r".*\.label|(d|difference)\.kind", ast.unparse(name)):
                assert file in COMPUTED, f"{file}:{node.lineno} computes a name"
                yield from COMPUTED[file]


def names_on(text):
    """The names in the first column of the tables."""
    first_cells = re.findall(r"^\| (`.*?`) \|", text, re.MULTILINE)
    return set(re.findall(r"`(.*?)`", " ".join(first_cells)))


def test_the_page_has_exactly_the_names_that_the_source_has(nodes):
    literals = [DifferenceKind, StepVerdict, ToleranceKind, SealEventName]
    literals += get_type_hints(Check)["status"], get_type_hints(MutantOutcome)["outcome"]
    assert names_on(PAGE) == {
        *names_in_calls(nodes),
        *(case.label for case in Case),
        *(kind.value for kind in ErrorKind),
        *(name for literal in literals for name in get_args(literal)),
    }


def test_each_case_stands_under_its_severity():
    for severity in Severity:
        section = PAGE.partition(f"### {severity.title()} cases\n")[2].partition("\n#")[0]
        assert names_on(section) == {case.label for case in Case if case.severity is severity}


def test_the_quoted_words_are_in_messages(nodes):
    texts = "\n".join(str(node.value) for _, node in nodes if isinstance(node, ast.Constant))
    rows = "\n".join(re.findall(r'^(?:\||- ").*', PAGE, re.MULTILINE))
    quotes = re.findall(r'`.*?`|"(.*?)"', rows)  # quotes inside code are TOML
    assert any(quotes) and [quote for quote in quotes if quote not in texts] == []


def test_the_example_in_json_prints_as_the_example_in_the_terminal(capsys):
    fields = json.loads(blocks("docs/errors.md", "json")[0])
    examples = tuple(Example(**example) for example in fields.pop("examples"))
    print_findings([Finding(**fields, examples=examples)], "", "red")
    assert_shows(capsys.readouterr().out, blocks("docs/errors.md", "console")[0])
