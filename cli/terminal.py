"""Prints lines, tables and findings.

Text from a database or a file is never read as markup, and its control codes are escaped.
"""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

import click

from fixture.errors import printable

if TYPE_CHECKING:
    from fixture.report.findings import Finding
    from fixture.report.reports import Report

R = TypeVar("R", bound="Report")

PROGRESS_LOG_SECONDS = 10


def quote_value(value: str | None) -> str:
    """Formats a value so that NULL differs from 'NULL', and '' and trailing spaces can be seen."""
    return "NULL" if value is None else repr(value)


def print_line(text: str = "", color: str | None = None) -> None:
    click.secho(printable(text), fg=color)


def print_table(headings: Sequence[str], body: Iterable[Sequence[object]], left: int = 1) -> None:
    """Prints a table and a blank line, or nothing if it has no rows. No cell is ever cut short.

    The first `left` columns are aligned left, and the rest right.
    """
    from rich.cells import cell_len

    texts = [[printable(_format_cell(value)) for value in row] for row in body]
    if not texts:
        return
    widths = [max(map(cell_len, column)) for column in zip(headings, *texts, strict=True)]

    def align(row: Sequence[str]) -> str:
        cells = []
        for index, (text, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - cell_len(text))
            cells.append(text + padding if index < left else padding + text)
        return "  ".join(cells).rstrip()

    click.secho(align(headings), bold=True)
    for row in texts:
        click.secho(align(row), bold=False)
    print_line()


def _format_cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else str(value)


def format_count(number: int, noun: str) -> str:
    """Gives "1 row" or "2,000 rows", say."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_row_count(count: int) -> str:
    return format_count(count, "row")


def format_assignments(texts: Mapping[str, str | None]) -> str:
    return ", ".join(f"{name}={quote_value(text)}" for name, text in texts.items())


def _subject(finding: "Finding") -> str:
    subject = ".".join(filter(None, (finding.table, finding.column)))
    return f"{subject} ({format_row_count(finding.rows)})" if finding.rows else subject


def print_findings(to_print: Iterable["Finding"], label: str, color: str) -> None:
    """Each line ends with the finding's name, by which docs/errors.md lists it.

    Findings that have the same name and message, and no examples, share one line.
    """
    groups: dict[tuple[str, str, int | None], list[Finding]] = {}
    for position, finding in enumerate(to_print):
        own_line = position if finding.examples else None
        groups.setdefault((finding.kind, finding.message, own_line), []).append(finding)
    for (kind, message, _), group in groups.items():
        subjects = ", ".join(filter(None, map(_subject, group)))
        print_line(f"{label}{subjects}{': ' if subjects else ''}{message} [{kind}]", color)
        for example in group[0].examples:
            key = format_assignments(example.key)
            values = ", ".join(
                f"{what} {quote_value(value)}" for what, value in example.values.items()
            )
            print_line(f"    {key}: {values}" if values else f"    {key}")


def print_report(
    report: R, as_json: bool, show: Callable[[R], None], on_one_line: bool = False
) -> int:
    """Prints a report, and returns its exit status."""
    if as_json:
        click.echo(json.dumps(report.as_dict(), indent=None if on_one_line else 2))
    else:
        show(report)
    return 0 if report.passed else 1


def print_pass_or_fail(report: "Report", passed: str, failed: str) -> None:
    """Prints a report's warnings and findings, and then PASS or FAIL with the text for it."""
    print_findings(report.warnings, "warning: ", "yellow")
    print_findings(report.findings, "", "red")
    if report.passed:
        print_line(f"PASS  {passed}", "green")
    else:
        print_line(f"FAIL  {failed}", "red")


def log_time() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


class _ProgressLog:
    """Writes a line to stderr now and then, while a phase lasts."""

    def __init__(self) -> None:
        self._next_line_at: float | None = None

    def __call__(self, phase: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total:
            self._next_line_at = None
        elif self._next_line_at is None:
            self._next_line_at = now + PROGRESS_LOG_SECONDS
        elif now >= self._next_line_at:
            self._next_line_at = now + PROGRESS_LOG_SECONDS
            click.echo(f"{log_time()} {phase}: {done:,} of {total:,}", err=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function that takes (phase, done, total). A log gets lines in place of the bar."""
    if not sys.stderr.isatty():
        yield _ProgressLog()
        return
    from rich import progress
    from rich.console import Console

    # It has no refresh thread, because forking the workers is not safe while one runs.
    bar = progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        "{task.completed:,}/{task.total:,}",
        "{task.fields[rate]:,.0f}/s",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    tasks: dict[str, Any] = {}

    def update(phase: str, done: int, total: int) -> None:
        if phase not in tasks:
            tasks[phase] = bar.add_task(phase, total=total, rate=0)
        rate = done / max(bar.tasks[-1].elapsed or 0, 0.001)
        bar.update(tasks[phase], completed=done, rate=rate, refresh=True)

    with bar:
        yield update
