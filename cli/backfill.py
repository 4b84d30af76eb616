"""ac15 backfill plan, apply and undo."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fixture.errors import printable

from .options import json_flag
from .terminal import emit, line, quoted, rows, table, verdict

if TYPE_CHECKING:
    from fixture.backfill import ApplyReport, PlanReport, UndoReport

_PATH = click.Path(dir_okay=False, path_type=Path)
_file = click.argument("file", type=_PATH)
_TRUTHS = {True: "true", False: "false", None: "NULL"}


@click.group()
def backfill() -> None:
    """Run a one-off update that is counted first and can be undone.

    The database is the SQLAlchemy URL in AC15_BACKFILL_URL: MySQL, PostgreSQL or SQLite.
    """


def _run(command: str, file: Path, **options: Any) -> Any:
    from fixture import backfill as library
    from fixture.backfill.url import connected

    loaded = library.load(file)
    with connected(loaded.hosts, str(file), read_only=command == "plan") as connection:
        report = getattr(library, command)(connection, loaded, **options)
        connection.commit()
    return report


@backfill.command()
@_file
@click.option("--markdown", is_flag=True, help="Print the report for a pull request.")
@click.option("--fixture", type=_PATH, help="Save one real row of each combination, as JSON.")
@json_flag
def plan(file: Path, markdown: bool, fixture: Path | None, as_json: bool) -> int:
    """Count the rows that FILE would update. Read-only."""
    if markdown and as_json:
        raise click.UsageError("Choose one of --markdown and --json.")
    return emit(_run("plan", file, fixture=fixture), as_json, _markdown if markdown else _planned)


@backfill.command()
@_file
@click.option("--rehearse", is_flag=True, help="Compare `outcome` before and after; roll back.")
@json_flag
def apply(file: Path, rehearse: bool, as_json: bool) -> int:
    """Update the rows, if there are as many as FILE expects."""
    return emit(_run("apply", file, rehearse=rehearse), as_json, _applied)


@backfill.command()
@_file
@click.option(
    "--keep", metavar="KEY", multiple=True, help="Spare this row: 7, or 7,eu. Repeatable."
)
@click.option(
    "--force", is_flag=True, help="Also restore rows changed since; pass without a record."
)
@click.option("--export", type=_PATH, help="First save the rows to this new CSV file.")
@json_flag
def undo(file: Path, as_json: bool, **options: Any) -> int:
    """Restore what FILE changed."""
    return emit(_run("undo", file, **options), as_json, _undone)


def _tables(
    report: "PlanReport", text: Callable[[str], str]
) -> Iterator[tuple[list[str], list[Sequence[object]], int]]:
    """Headings, rows, and how many columns are not figures. All users' text goes through `text`."""
    if report.groups:
        names = [*map(text, report.groups[0].values)]
        groups: list[Sequence[object]] = [
            [*("NULL" if v is None else text(_value(v)) for v in each.values.values()), each.rows]
            for each in report.groups
        ]
        if others := report.rows - sum(each.rows for each in report.groups):
            groups.append([*["(others)"] * len(names), others])
        yield [*names, "selected"], groups, len(names)
    if report.combinations:
        names = [*map(text, report.combinations[0].conditions)]
        yield (
            [*names, "rows", "selected"],
            [
                [*map(_TRUTHS.get, each.conditions.values()), each.rows, each.selected]
                for each in report.combinations
            ],
            len(names),
        )


def _value(value: str) -> str:
    return value if re.fullmatch(r"[\w.-]+", value) and value != "NULL" else quoted(value)


def _counted(report: "PlanReport") -> str:
    if report.already_applied:
        marked = "" if report.marked is None else f", {report.marked:,} marked"
        return f"already applied: {rows(report.recorded)} on record{marked}."
    kept = f" It is partly undone: {rows(report.recorded)} kept." if report.recorded else ""
    return f"{rows(report.rows)} selected, {report.expect:,} expected.{kept}"


def _planned(report: "PlanReport") -> None:
    for headings, body, left in _tables(report, printable):
        table(headings, body, left)
    summary = f"{report.name}: {_counted(report)}"
    verdict(report, summary, summary)


def _code(text: str) -> str:
    """In a code span nothing is a link, a mention or HTML."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if "`" in text or not text else ""
    return f"{fence}{pad}{printable(text)}{pad}{fence}"


def _markdown(report: "PlanReport") -> None:
    line(f"### Backfill {_code(report.name)} on {_code(report.table)}")
    line()
    line(f"**{'PASS' if report.passed else 'FAIL'}**: {_counted(report)}")
    line()
    for each in f"WHERE {report.where}".expandtabs().splitlines():
        line(f"    {each}")
    for headings, body, left in _tables(report, lambda text: _code(text).replace("|", r"\|")):
        line()
        for cells in (headings, ["---"] * left + ["---:"] * (len(headings) - left), *body):
            line(f"| {' | '.join(f'{c:,}' if isinstance(c, int) else str(c) for c in cells)} |")


def _applied(report: "ApplyReport") -> None:
    if seen := report.outcome:
        table(
            ("outcome", "rows"),
            (
                ("before", seen.rows_before),
                ("after", seen.rows_after),
                ("identical", seen.identical),
                ("equal but for JSON key order", seen.reordered),
                ("changed", seen.changed),
            ),
        )
        for each in seen.examples:
            for side, row in each.values.items():
                line(f"    {side:6} {'(no such row)' if row is None else row}")
    done = f"{rows(report.updated)} updated"
    if report.rehearsed:
        done += ", then rolled back"
    if report.kept:
        done += f"; {report.kept:,} kept from before"
    if report.already_applied:
        done = "already applied, so nothing was changed"
    verdict(report, f"{report.name}: {done}.", f"{report.name}: nothing was changed.")


def _undone(report: "UndoReport") -> None:
    done = f"{rows(report.restored)} restored, {report.kept:,} kept"
    if not report.was_applied:
        done = "not applied, so there is nothing to undo"
        if report.on_record:
            done += f". On record: {', '.join(report.on_record)}"
    verdict(report, f"{report.name}: {done}.", f"{report.name}: nothing was undone.")
