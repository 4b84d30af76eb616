"""ac15 follow."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from . import show
from .interrupts import raise_swallowed_interrupt
from .options import evidence_flag, mapping_flag, max_prune_flag, opened, speed_flags, switch_flag
from .terminal import emit, findings, line, verdict

if TYPE_CHECKING:
    from fixture.report.findings import Finding
    from fixture.report.follow import FinalReport, Round

_WIPE = "\r\x1b[K"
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
    """Map and verify every row, then keep up with legacy's binary log until stopped."""
    from fixture.report.rendering import report_file

    if not final and (switch_early or html is not None or evidence is not None):
        raise click.UsageError("--switch-early, --html and --evidence need --final.")

    def say_ready() -> None:
        click.echo(json.dumps({"ready": True})) if as_json else line(_READY, "green")

    options = {option: flags[option] for option in ("overwrite", "max_prune", "new_legacy")}
    page = nullcontext(None) if html is None else report_file(html, "verdict.html")
    with page as write, opened({**flags, "batch": 1, "all_rows": True}) as (migration, scope):
        if not final:
            _watch(_until_interrupted(migration.follow(scope.params, **options)), as_json)
            return 1  # it ends by itself only where it refuses to prune
        report = migration.follow_final(
            scope.params,
            switch_early=switch_early,
            on_ready=say_ready,
            evidence=evidence,
            **options,
        )
        if write:
            write(report)
    return emit(report, as_json, finished, on_one_line=switch_early)


def _until_interrupted(rounds: Iterable["Round"]) -> Iterator["Round"]:
    for round_ in rounds:
        yield round_
        raise_swallowed_interrupt()  # each round closes a connection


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


def finished(report: "FinalReport") -> None:
    _whole_passes(report.last_round)
    line(f"caught up: {_did(report.last_round)}")
    line()
    show.verified_figures(report)
    for label, texts in (("rests on", report.rests_on), ("cannot see", report.cannot_see)):
        for text in texts if report.passed else ():
            line(f"{label}: {text}")
    then = "The target is sealed." if report.sealed else "Run `ac15 seal` to end the migration."
    failure = "do not cut over."
    if report.sealed:
        failure = "the new system may have started on this target. It stays sealed."
    passed = f"legacy stood still, and {show.matches(report)}. {then}"
    verdict(show.without_rounding(report), passed, failure)
