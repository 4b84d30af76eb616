"""The command `follow`, and its terminal output."""

import json
from collections.abc import Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from fixture.errors import printable

from . import show
from .interrupts import raise_swallowed_interrupt
from .options import (
    evidence_flag,
    mapping_flag,
    max_prune_flag,
    open_migration,
    switch_flag,
    writing_speed_flags,
)
from .show_rounds import JsonLog, RoundPrinter, row_counts, show_resyncs
from .terminal import log_time, print_line, print_pass_or_fail, print_report

if TYPE_CHECKING:
    from fixture.report.follow import FinalReport, Round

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
@click.option("--json", "as_json", is_flag=True, help="Print JSON: lines of a log, or the verdict.")
@click.option(
    "--until-sealed", is_flag=True, help="On a sealed target, end with status 0. For a service."
)
@click.option(
    "--metrics-port", type=click.IntRange(1, 65535), metavar="N", help="Serve Prometheus metrics."
)
@click.option("--metrics-host", metavar="ADDRESS", help="Where to serve them. Default: 127.0.0.1.")
@writing_speed_flags
def follow(
    final: bool,
    switch_early: bool,
    html: str | None,
    evidence: str | None,
    as_json: bool,
    until_sealed: bool,
    **flags: Any,
) -> int:
    """Keep the target in step with a live legacy database.

    It maps and verifies every row, and then follows legacy's binary log until it is stopped.
    """
    from fixture.report.rendering import report_file

    if not final and (switch_early or html is not None or evidence is not None):
        raise click.UsageError("--switch-early, --html and --evidence need --final.")
    metrics = {name: flags[name] for name in ("metrics_port", "metrics_host") if flags[name]}
    if final and (metrics or until_sealed):
        raise click.UsageError("--final takes no --metrics-port or --until-sealed.")
    if metrics and not flags["metrics_port"]:
        raise click.UsageError("--metrics-host needs --metrics-port.")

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
            rounds = migration.follow(scope.params, **options, **metrics)
            return _follow(rounds, as_json, until_sealed)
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


def _follow(rounds: Iterable["Round"], as_json: bool, until_sealed: bool) -> int:
    from fixture.cutover.seal import Sealed

    printer = JsonLog() if as_json else RoundPrinter()
    try:
        for round_ in rounds:
            printer.show(round_)
            raise_swallowed_interrupt()  # each round closes a connection, which may swallow Ctrl-C
    except Sealed as sealed:
        if not until_sealed:
            raise
        click.echo(printable(f"{log_time()} {sealed}"), err=True)
        return 0
    return 1  # it ends by itself only where it refuses to prune


def show_final_report(report: "FinalReport") -> None:
    show_resyncs(report.last_round)
    print_line(f"caught up: {row_counts(report.last_round)}")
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
