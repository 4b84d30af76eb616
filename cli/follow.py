"""ac15 follow."""

import json
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from . import accounts
from .options import mapping_flag, opened, pairs, speed_flags
from .terminal import emit, findings, line, rows, table, verdict

if TYPE_CHECKING:
    from fixture.report.findings import Finding
    from fixture.report.follow import FinalReport, Round

_WIPE = "\r\x1b[K"


@click.command()
@mapping_flag
@click.option(
    "--final", is_flag=True, help="Once writes have stopped: catch up, and give a verdict."
)
@click.option("--html", metavar="FILE", help="With --final: also write a page to print and sign.")
@click.option("--overwrite", is_flag=True, help="Replace rows that someone else wrote or changed.")
@click.option(
    "--param",
    metavar="NAME=VALUE",
    multiple=True,
    callback=pairs,
    help="Set a switch of the mapping.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON: a line a round, or the verdict.")
@speed_flags
def follow(final: bool, html: str | None, overwrite: bool, as_json: bool, **flags: Any) -> int:
    """Map and verify every row, then keep up with legacy's binary log until stopped."""
    from fixture.report.rendering import report_file

    if html is not None and not final:
        raise click.UsageError("--html needs --final.")
    page = nullcontext(None) if html is None else report_file(html, "follow.html")
    with page as write, opened({**flags, "batch": 1, "all_rows": True}) as (migration, scope):
        if not final:
            _watch(migration.follow(scope.params, overwrite=overwrite), as_json)
        report = migration.follow_final(scope.params, overwrite=overwrite)
        if write:
            write(report)
    return emit(report, as_json, _finished)


def _watch(rounds: Iterable["Round"], as_json: bool) -> None:
    """A terminal's status line is overwritten. A log gets one for each round that did something."""
    is_terminal, waiting = sys.stdout.isatty(), 0
    warned, named = set[object](), set[object]()
    for each in rounds:
        if as_json:
            click.echo(json.dumps(each.as_dict()))
            continue
        click.echo(_WIPE if is_terminal else "", nl=False)
        _whole_passes(each)
        # A loss is named once, and a row that waits once until none does.
        findings((f for f in each.warnings if _subject(f) not in warned), "warning: ", "yellow")
        findings((f for f in each.findings if not _rows_of(f) <= named), "", "red")
        warned |= {_subject(f) for f in each.warnings if f.table}
        if each.position:
            named = named.union(*map(_rows_of, each.findings)) if each.findings else set()
        lag = "" if each.lag_seconds is None else f"lag {each.lag_seconds:.1f} s; "
        status = f"{each.position}: {lag}{_did(each)}; {each.waiting:,} waiting"
        if each.position and (
            is_terminal or each.verified or each.pruned or each.waiting != waiting
        ):
            click.echo(status, nl=not is_terminal)
            waiting = each.waiting


def _subject(finding: "Finding") -> object:
    return finding.table, finding.column, finding.kind


def _rows_of(finding: "Finding") -> set[object]:
    keys = [tuple(each.key.values()) for each in finding.examples]
    return {(_subject(finding), key) for key in keys or [()]}


def _did(each: "Round") -> str:
    from fixture.report.follow import COUNTED

    return ", ".join(f"{getattr(each, what):,} {what}" for what in COUNTED)


def _whole_passes(each: "Round") -> None:
    for reason in dict.fromkeys(its.reason for its in each.whole_passes):
        tables = ", ".join(its.table for its in each.whole_passes if its.reason == reason)
        line(f"whole pass of {tables}: {reason}.")


def _finished(report: "FinalReport") -> None:
    _whole_passes(report.last_round)
    line(f"caught up: {_did(report.last_round)}")
    line()
    accounts.reconciliation(report.reconciliation)
    totals: list[tuple[object, ...]] = []
    for each in report.tables:
        totals.append((each.table, each.rows, each.rows, each.target_rows))
        totals += (
            (f"  {m.column} {m.currency or ''}", m.legacy, m.expected, m.target) for m in each.money
        )
    table(("rows and money", "legacy", "expected", "target"), totals)
    accounts.not_covered(report.not_covered)
    for label, texts in (("rests on", report.rests_on), ("cannot see", report.cannot_see)):
        for text in texts if report.passed else ():
            line(f"{label}: {text}")
    total = rows(sum(each.rows for each in report.tables))
    left = accounts.behind(report.reconciliation)
    verdict(
        report,
        f"legacy stood still, and every row is verified since its last change: {total}{left}.",
        "do not cut over.",
    )
