"""ac15 check and explain, which read the mapping and both schemas, but no rows."""

import re
from typing import TYPE_CHECKING

import click

from .options import json_flag, mapping_flag
from .terminal import print_findings, print_line, print_report

if TYPE_CHECKING:
    from fixture.report import reports

# A long list of numbers in SQL, such as a time zone's clock changes. Only --json has it in full.
_LONG_LIST = re.compile("(,-?[0-9]+){40,}")
_SEVERITY_COLORS = {"lossy": "yellow", "fatal": "red"}


@click.command()
@mapping_flag
@json_flag
def check(mapping: str | None, as_json: bool) -> int:
    """Check the mapping against both schemas, and list its problems.

    It exits with status 2 if there are any. It reads no rows: `plan` does that.
    """
    from fixture import Migration
    from fixture.commands.check import problems_report
    from fixture.files import FileProblems

    try:
        report = Migration(mapping).check()
    except FileProblems as error:  # the file is invalid, so the schemas were not read
        report = problems_report(*error.args)
    print_report(report, as_json, _print_check_report)
    return 0 if report.passed else 2


def _print_check_report(report: "reports.CheckReport") -> None:
    print_findings(report.warnings, "warning: ", "yellow")
    for problem in report.problems:
        print_line(f"{problem.key}: {problem.message}")
    if count := len(report.problems):
        problems = "1 problem" if count == 1 else f"{count} problems"
        print_line(f"FAIL  {report.mapping}: {problems}.", "red")
    else:
        print_line(
            f"PASS  {report.mapping} fits both schemas: {', '.join(report.tables)}.", "green"
        )


@click.command()
@click.argument("table")
@mapping_flag
@json_flag
def explain(table: str, mapping: str | None, as_json: bool) -> int:
    """Show how each column of TABLE gets its value.

    TABLE is the NAME of a [tables.NAME] in the mapping. Each rule is shown in words, with the
    special cases that a value can meet, and the SQL that `verify` runs on legacy. --json adds the
    SQL of each case.
    """
    from fixture import Migration

    return print_report(Migration(mapping).explain(table), as_json, _print_explain_report)


def _print_explain_report(report: "reports.ExplainReport") -> None:
    for label, text in (
        ("target table", report.target),
        ("legacy source", report.source),
        ("rows match on", ", ".join(report.key)),
        ("legacy rows", report.where),
        ("target rows", report.target_where),
        ("left behind", ", ".join(report.ignored)),
        ("generated", ", ".join(report.generated)),
    ):
        _print_labelled(f"{label:15}", text or "")
    for column in report.columns:
        print_line()
        print_line(f"{column.column} {column.type}: {column.rule}", "cyan")
        print_line(f"    {column.words}")
        for case in column.cases:
            color = _SEVERITY_COLORS.get(case.severity)
            print_line(f"    {case.severity:10}{case.case}: {case.meaning}", color)
        _print_labelled(f"    {'SQL':10}", _LONG_LIST.sub(",…", column.sql))
        if column.through:
            print_line(
                f"    {'':10}gives the legacy id, which is resolved through {column.through}"
            )


def _print_labelled(label: str, text: str) -> None:
    """Prints the text after the label, with any later lines indented. No text prints nothing."""
    for index, part in enumerate(text.splitlines()):
        print_line((label if index == 0 else " " * len(label)) + part)
