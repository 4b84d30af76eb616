"""ac15 backfill plan, apply and undo."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from fixture.errors import printable

from .options import json_flag
from .terminal import (
    format_row_count,
    print_line,
    print_pass_or_fail,
    print_report,
    print_table,
    quote_value,
)

if TYPE_CHECKING:
    from fixture.backfill import ApplyReport, PlanReport, UndoReport

_PATH = click.Path(dir_okay=False, path_type=Path)
_file_argument = click.argument("file", type=_PATH)
_TRUTH_NAMES = {True: "true", False: "false", None: "NULL"}


@click.group()
def backfill() -> None:
    """Run a one-off update that is counted first and can be undone.

    FILE is a TOML file with the table, the rows, how many to expect, and their new values. The
    database is the SQLAlchemy URL in AC15_BACKFILL_URL: MySQL, PostgreSQL or SQLite.
    """


def _run(command: str, file: Path, **options: Any) -> Any:
    """Calls the function `command` of fixture.backfill, commits, and returns its report."""
    from fixture import backfill as library
    from fixture.backfill.url import open_connection

    loaded = library.load(file)
    with open_connection(loaded.hosts, str(file), read_only=command == "plan") as connection:
        report = getattr(library, command)(connection, loaded, **options)
        connection.commit()
    return report


@backfill.command()
@_file_argument
@click.option("--markdown", is_flag=True, help="Print the report as Markdown, for a pull request.")
@click.option(
    "--fixture", type=_PATH, help="Save one real row for each combination of [conditions], as JSON."
)
@json_flag
def plan(file: Path, markdown: bool, fixture: Path | None, as_json: bool) -> int:
    """Count the rows that FILE would update. Read-only."""
    if markdown and as_json:
        raise click.UsageError("Choose one of --markdown and --json.")
    report = _run("plan", file, fixture=fixture)
    return print_report(report, as_json, _print_plan_as_markdown if markdown else _print_plan)


@backfill.command()
@_file_argument
@click.option(
    "--rehearse",
    is_flag=True,
    help="Update, compare the file's `outcome` query before and after, and roll back.",
)
@json_flag
def apply(file: Path, rehearse: bool, as_json: bool) -> int:
    """Update the rows, if there are as many as FILE expects."""
    return print_report(_run("apply", file, rehearse=rehearse), as_json, _print_apply_report)


@backfill.command()
@_file_argument
@click.option(
    "--keep",
    metavar="KEY",
    multiple=True,
    help="Do not undo the row with this primary key, such as 7 or 7,eu. Repeatable.",
)
@click.option(
    "--force",
    is_flag=True,
    help="Also restore rows that have changed since, and do not fail if there is no record.",
)
@click.option("--export", type=_PATH, help="First save the rows to this new CSV file.")
@json_flag
def undo(file: Path, as_json: bool, **options: Any) -> int:
    """Restore the rows that applying FILE changed."""
    return print_report(_run("undo", file, **options), as_json, _print_undo_report)


class _PlanTable(NamedTuple):
    headings: list[str]
    body: list[Sequence[object]]
    text_columns: int  # the columns after these hold numbers


def _plan_tables(report: "PlanReport", escape: Callable[[str], str]) -> Iterator[_PlanTable]:
    """The tables of groups and of combinations. All of the user's text goes through `escape`."""
    body: list[Sequence[object]]
    if report.groups:
        names = [escape(name) for name in report.groups[0].values]
        body = []
        for group in report.groups:
            values = [
                "NULL" if v is None else escape(_format_value(v)) for v in group.values.values()
            ]
            body.append([*values, group.rows])
        if others := report.rows - sum(group.rows for group in report.groups):
            body.append([*["(others)"] * len(names), others])
        yield _PlanTable([*names, "selected"], body, len(names))
    if report.combinations:
        names = [escape(name) for name in report.combinations[0].conditions]
        body = []
        for combination in report.combinations:
            truths = [_TRUTH_NAMES[truth] for truth in combination.conditions.values()]
            body.append([*truths, combination.rows, combination.selected])
        yield _PlanTable([*names, "rows", "selected"], body, len(names))


def _format_value(value: str) -> str:
    """Only a plain word or number goes without quotes."""
    return value if re.fullmatch(r"[\w.-]+", value) and value != "NULL" else quote_value(value)


def _plan_summary(report: "PlanReport") -> str:
    if report.already_applied:
        marked = "" if report.marked is None else f", {report.marked:,} marked"
        return f"already applied: {format_row_count(report.recorded)} on record{marked}."
    kept = (
        f" It is partly undone: {format_row_count(report.recorded)} kept."
        if report.recorded
        else ""
    )
    return f"{format_row_count(report.rows)} selected, {report.expect:,} expected.{kept}"


def _print_plan(report: "PlanReport") -> None:
    for headings, body, text_columns in _plan_tables(report, printable):
        print_table(headings, body, text_columns)
    summary = f"{report.name}: {_plan_summary(report)}"
    print_pass_or_fail(report, summary, summary)


def _code_span(text: str) -> str:
    """Markdown for the text as code, in which nothing is a link, a mention or HTML."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if "`" in text or not text else ""
    return f"{fence}{pad}{printable(text)}{pad}{fence}"


def _markdown_cell(text: str) -> str:
    return _code_span(text).replace("|", r"\|")


def _print_plan_as_markdown(report: "PlanReport") -> None:
    print_line(f"### Backfill {_code_span(report.name)} on {_code_span(report.table)}")
    print_line()
    print_line(f"**{'PASS' if report.passed else 'FAIL'}**: {_plan_summary(report)}")
    print_line()
    for sql_line in f"WHERE {report.where}".expandtabs().splitlines():
        print_line(f"    {sql_line}")
    for headings, body, text_columns in _plan_tables(report, _markdown_cell):
        print_line()
        alignments = ["---"] * text_columns + ["---:"] * (len(headings) - text_columns)
        for row in (headings, alignments, *body):
            cells = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row)
            print_line(f"| {' | '.join(cells)} |")


def _print_apply_report(report: "ApplyReport") -> None:
    if outcome := report.outcome:
        print_table(
            ("outcome", "rows"),
            (
                ("before", outcome.rows_before),
                ("after", outcome.rows_after),
                ("identical", outcome.identical),
                ("equal but for JSON key order", outcome.reordered),
                ("changed", outcome.changed),
            ),
        )
        for example in outcome.examples:
            for moment, row in example.values.items():
                print_line(f"    {moment:6} {'(no such row)' if row is None else row}")
    done = f"{format_row_count(report.updated)} updated"
    if report.rehearsed:
        done += ", then rolled back"
    if report.kept:
        done += f"; {report.kept:,} kept from before"
    if report.already_applied:
        done = "already applied, so nothing was changed"
    print_pass_or_fail(report, f"{report.name}: {done}.", f"{report.name}: nothing was changed.")


def _print_undo_report(report: "UndoReport") -> None:
    done = f"{format_row_count(report.restored)} restored, {report.kept:,} kept"
    if not report.was_applied:
        done = "not applied, so there is nothing to undo"
        if report.on_record:
            done += f". On record: {', '.join(report.on_record)}"
    print_pass_or_fail(report, f"{report.name}: {done}.", f"{report.name}: nothing was undone.")
