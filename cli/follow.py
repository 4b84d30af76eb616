"""The command `follow`, and its terminal output."""

import json
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from . import show
from .interrupts import raise_swallowed_interrupt
from .options import (
    evidence_flag,
    mapping_flag,
    max_prune_flag,
    open_migration,
    speed_flags,
    switch_flag,
)
from .terminal import print_findings, print_line, print_pass_or_fail, print_report

if TYPE_CHECKING:
    from fixture.report.findings import Finding
    from fixture.report.follow import FinalReport, Round

_CLEAR_LINE = "\r\x1b[K"
_READY = "READY  the target is sealed, and the new system may start. The verdict follows."


@click.command()
@mapping_flag
@click.option(
    "--final", is_flag=True, help="Once writes have stopped: catch up, and verify every row."
)
@click.option(
    "--switch-early",
    is_flag=True,
    help="With --final: seal, and print READY, before the verdict. If that fails, it is too late.",
)
@click.option("--html", metavar="FILE", help="With --final: also write a page to print and sign.")
@evidence_flag
@click.option("--overwrite", is_flag=True, help="Replace rows that someone else wrote or changed.")
@max_prune_flag
@click.option("--new-legacy", is_flag=True, help="Accept a legacy database of another name.")
@switch_flag
@click.option("--json", "as_json", is_flag=True, help="Print JSON: a line a round, or the verdict.")
@speed_flags
def follow(
    final: bool,
    switch_early: bool,
    html: str | None,
    evidence: str | None,
    as_json: bool,
    **flags: Any,
) -> int:
    """Keep the target in step with a live legacy database.

    It maps and verifies every row, and then follows legacy's binary log until it is stopped.
    """
    from fixture.report.rendering import report_file

    if not final and (switch_early or html is not None or evidence is not None):
        raise click.UsageError("--switch-early, --html and --evidence need --final.")

    def say_ready() -> None:
        if as_json:
            click.echo(json.dumps({"ready": True}))
        else:
            print_line(_READY, "green")

    options = {option: flags[option] for option in ("overwrite", "max_prune", "new_legacy")}
    page = nullcontext(None) if html is None else report_file(html, "verdict.html")
    with (
        page as write_page,
        open_migration({**flags, "batch": 1, "all_rows": True}) as (migration, scope),
    ):
        if not final:
            _show_rounds(migration.follow(scope.params, **options), as_json)
            return 1  # it ends by itself only where it refuses to prune
        report = migration.follow_final(
            scope.params,
            switch_early=switch_early,
            on_ready=say_ready,
            evidence=evidence,
            **options,
        )
        if write_page:
            write_page(report)
    return print_report(report, as_json, show_final_report, on_one_line=switch_early)


def _show_rounds(rounds: Iterable["Round"], as_json: bool) -> None:
    printer = _RoundPrinter()
    for round_ in rounds:
        if as_json:
            click.echo(json.dumps(round_.as_dict()))
        else:
            printer.show(round_)
        raise_swallowed_interrupt()  # each round closes a connection, which may swallow a Ctrl-C


class _RoundPrinter:
    """Prints rounds without repeating what an earlier one has said."""

    def __init__(self) -> None:
        self._is_terminal = sys.stdout.isatty()
        self._shown_warnings = set[object]()
        self._shown_rows = set[object]()
        self._shown_waiting = 0

    def show(self, round_: "Round") -> None:
        click.echo(_CLEAR_LINE if self._is_terminal else "", nl=False)
        _show_resyncs(round_)
        self._show_new_warnings(round_)
        self._show_new_findings(round_)
        if round_.position:
            self._show_status(round_)

    def _show_new_warnings(self, round_: "Round") -> None:
        """A warning about a table is shown once. One about the run is shown every time."""
        new = [w for w in round_.warnings if _subject(w) not in self._shown_warnings]
        print_findings(new, "warning: ", "yellow")
        self._shown_warnings |= {_subject(warning) for warning in new if warning.table}

    def _show_new_findings(self, round_: "Round") -> None:
        """A row that waits is shown once. After a round with no findings, it may be shown again."""
        new = [f for f in round_.findings if not _example_rows(f) <= self._shown_rows]
        print_findings(new, "", "red")
        if not round_.position:  # it was cut short, and says nothing of the rows that wait
            return
        if not round_.findings:
            self._shown_rows.clear()
        for finding in new:
            self._shown_rows |= _example_rows(finding)

    def _show_status(self, round_: "Round") -> None:
        """A terminal's status line is overwritten. A log gets one if the round did something."""
        has_news = round_.verified or round_.pruned or round_.waiting != self._shown_waiting
        if self._is_terminal or has_news:
            lag = "" if round_.lag_seconds is None else f"lag {round_.lag_seconds:.1f} s; "
            status = f"{round_.position}: {lag}{_row_counts(round_)}; {round_.waiting:,} waiting"
            click.echo(status, nl=not self._is_terminal)
            self._shown_waiting = round_.waiting


def _subject(finding: "Finding") -> object:
    return finding.table, finding.column, finding.kind


def _example_rows(finding: "Finding") -> set[object]:
    """The finding's subject with each example's key, or with an empty key if it has no example."""
    keys = [tuple(example.key.values()) for example in finding.examples]
    return {(_subject(finding), key) for key in keys or [()]}


def _row_counts(round_: "Round") -> str:
    from fixture.report.follow import ROW_COUNTS

    return ", ".join(f"{getattr(round_, action):,} {action}" for action in ROW_COUNTS)


def _show_resyncs(round_: "Round") -> None:
    sections_by_reason: dict[str, list[str]] = {}
    for resync in round_.whole_passes:
        sections_by_reason.setdefault(resync.reason, []).append(resync.table)
    for reason, sections in sections_by_reason.items():
        print_line(f"full resync of {', '.join(sections)}: {reason}.")


def show_final_report(report: "FinalReport") -> None:
    _show_resyncs(report.last_round)
    print_line(f"caught up: {_row_counts(report.last_round)}")
    print_line()
    show.verify_details(report)
    if report.passed:
        for text in report.rests_on:
            print_line(f"rests on: {text}")
        for text in report.cannot_see:
            print_line(f"cannot see: {text}")
    if report.sealed:
        next_step = "The target is sealed."
        if_failed = "the new system may have started on this target. It stays sealed."
    else:
        next_step = "Run `ac15 seal` to end the migration."
        if_failed = "do not cut over."
    if_passed = f"legacy stood still, and {show.format_matching_rows(report)}. {next_step}"
    print_pass_or_fail(show.without_rounding_warnings(report), if_passed, if_failed)
