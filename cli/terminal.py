"""Printing. Whatever came from a database or a file stays text: no markup, no control codes."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from fixture.errors import printable

if TYPE_CHECKING:
    from fixture.report.findings import Finding
    from fixture.report.reports import Report

R = TypeVar("R", bound="Report")


def quoted(value: str | None) -> str:
    """Tells NULL from 'NULL', and shows '' and trailing spaces."""
    return "NULL" if value is None else repr(value)


def line(text: str = "", color: str | None = None) -> None:
    click.secho(printable(text), fg=color)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are text, and the rest figures. Nothing is ever cut short."""
    from rich.cells import cell_len

    cells = [[*headings], *([printable(_cell(each)) for each in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells if len(cells) > 1 else ()):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (
            c + gap if at < left else gap + c
            for at, (c, gap) in enumerate(zip(row, gaps, strict=True))
        )
        click.secho("  ".join(padded).rstrip(), bold=number == 0)
    if len(cells) > 1:
        line()


def _cell(value: object) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rows(count: int) -> str:
    return counted(count, "row")


def assignments(texts: Mapping[str, str | None]) -> str:
    return ", ".join(f"{name}={quoted(text)}" for name, text in texts.items())


def _subject(finding: "Finding") -> str:
    subject = ".".join(filter(None, (finding.table, finding.column)))
    return f"{subject} ({rows(finding.rows)})" if finding.rows else subject


def findings(found: Iterable["Finding"], label: str, color: str) -> None:
    """Those that say the same, and have no examples, share a line."""
    alike: dict[tuple[str, int | None], list[Finding]] = {}
    for position, each in enumerate(found):
        alike.setdefault((each.message, position if each.examples else None), []).append(each)
    for (message, _), group in alike.items():
        subjects = ", ".join(filter(None, map(_subject, group)))
        line(f"{label}{subjects}{': ' if subjects else ''}{message}", color)
        for example in group[0].examples:
            key = assignments(example.key)
            values = ", ".join(f"{what} {quoted(value)}" for what, value in example.values.items())
            line(f"    {key}: {values}" if values else f"    {key}")


def emit(report: R, as_json: bool, show: Callable[[R], None], on_one_line: bool = False) -> int:
    """Prints a report, and returns its exit status."""
    if as_json:
        click.echo(json.dumps(report.as_dict(), indent=None if on_one_line else 2))
    else:
        show(report)
    return 0 if report.passed else 1


def verdict(report: "Report", passed: str, failed: str) -> None:
    findings(report.warnings, "warning: ", "yellow")
    findings(report.findings, "", "red")
    if report.passed:
        line(f"PASS  {passed}", "green")
    else:
        line(f"FAIL  {failed}", "red")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    # No refresh thread: worker processes are forked.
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
    phases: dict[str, Any] = {}

    def update(phase: str, done: int, total: int) -> None:
        if phase not in phases:
            phases[phase] = bar.add_task(phase, total=total, rate=0)
        rate = done / max(bar.tasks[-1].elapsed or 0, 0.001)
        bar.update(phases[phase], completed=done, rate=rate, refresh=True)

    with bar:
        yield update
