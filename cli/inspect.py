"""The commands that look at a mapping and both schemas, and at no row."""

import re
from typing import TYPE_CHECKING

import click

from .options import json_flag, mapping_flag
from .terminal import emit, findings, line

if TYPE_CHECKING:
    from fixture.report import reports

_LONG_LIST = re.compile("(,-?[0-9]+){40,}")  # a zone's clock changes; --json has them all
_COLORS = {"lossy": "yellow", "fatal": "red"}


@click.command()
@mapping_flag
@json_flag
def check(mapping: str | None, as_json: bool) -> int:
    """Hold the mapping against both schemas, and list its problems.

    Exits with 2 if it has any. It reads no rows: `plan` does that.
    """
    from fixture import Migration
    from fixture.commands.check import problems_report
    from fixture.files import FileProblems

    try:
        report = Migration(mapping).check()
    except FileProblems as error:  # the file is too far off to be held against a schema
        report = problems_report(*error.args)
    emit(report, as_json, _checked)
    return 0 if report.passed else 2


def _checked(report: "reports.CheckReport") -> None:
    findings(report.warnings, "warning: ", "yellow")
    for problem in report.problems:
        line(f"{problem.key}: {problem.message}")
    if count := len(report.problems):
        problems = "1 problem" if count == 1 else f"{count} problems"
        line(f"FAIL  {report.mapping}: {problems}.", "red")
    else:
        line(f"PASS  {report.mapping} fits both schemas: {', '.join(report.tables)}.", "green")


@click.command()
@click.argument("table")
@mapping_flag
@json_flag
def explain(table: str, mapping: str | None, as_json: bool) -> int:
    """Show each rule of TABLE in words, with its cases and its SQL.

    TABLE names a section of the mapping. The SQL is what `verify` runs on legacy; --json adds
    the SQL of each case.
    """
    from fixture import Migration

    return emit(Migration(mapping).explain(table), as_json, _explained)


def _explained(report: "reports.ExplainReport") -> None:
    for label, text in (
        ("target table", report.target),
        ("legacy source", report.source),
        ("rows match on", ", ".join(report.key)),
        ("legacy rows", report.where),
        ("target rows", report.target_where),
        ("left behind", ", ".join(report.ignored)),
        ("generated", ", ".join(report.generated)),
    ):
        _labelled(f"{label:15}", text or "")
    for column in report.columns:
        line()
        line(f"{column.column} {column.type}: {column.rule}", "cyan")
        line(f"    {column.words}")
        for case in column.cases:
            line(f"    {case.severity:10}{case.case}: {case.meaning}", _COLORS.get(case.severity))
        _labelled(f"    {'SQL':10}", _LONG_LIST.sub(",…", column.sql))
        if column.through:
            line(f"    {'':10}gives the legacy id, which is resolved through {column.through}")


def _labelled(label: str, text: str) -> None:
    for number, part in enumerate(text.splitlines()):
        line((" " * len(label) if number else label) + part)
