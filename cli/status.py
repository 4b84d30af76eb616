"""The command `status`, and its terminal output."""

from typing import TYPE_CHECKING

import click

from .options import json_flag, mapping_flag
from .terminal import print_findings, print_line, print_pass_or_fail, print_report, print_table

if TYPE_CHECKING:
    from fixture.report.follow import StatusReport


@click.command()
@mapping_flag
@click.option(
    "--max-lag",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Fail if the target is further behind legacy than this, or has a known fault.",
)
@json_flag
def status(mapping: str | None, max_lag: float | None, as_json: bool) -> int:
    """Show where the migration stands. It reads only the target."""
    from fixture import Migration

    def show(report: "StatusReport") -> None:
        _show_status(report)
        if max_lag is None:  # nothing was checked, so there is no PASS
            print_findings(report.warnings, "warning: ", "yellow")
        else:
            caveat = ", except in the rows that wait" if report.waiting else ""
            in_time = f"the lag is within {max_lag:g} s{caveat}."
            passed = "the target is sealed." if report.seal else in_time
            print_pass_or_fail(report, passed, "the target is not in step with legacy.")

    return print_report(Migration(mapping).status(max_lag=max_lag), as_json, show)


def _show_status(report: "StatusReport") -> None:
    rows = ((table.table, "; ".join(table.scopes), table.rows) for table in report.tables)
    print_table(("table", "mapped for", "rows written"), rows, left=2)
    if not report.tables:
        print_line(f"{report.database} has no journal entry.")
    seal = report.seal
    facts = {
        "a command is writing": "yes" if report.is_being_written else "no",
        "position in legacy's log": report.position,
        "lag": None if report.lag_seconds is None else f"{report.lag_seconds:,.1f} s",
        "rows waiting": f"{report.waiting:,}" if report.position else None,
        "last full check": report.last_full_check,
        "passing verdict": report.verdict_at,
        "seal": seal and f"{seal.event} at {seal.at}, by {seal.account}",
    }
    for label, value in facts.items():
        print_line(f"{label}: {value or 'none'}")
