"""The commands `seal`, `unseal` and `retire`, and their terminal output."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from . import show
from .options import (
    evidence_flag,
    json_flag,
    mapping_flag,
    open_migration,
    speed_flags,
    switch_flag,
)
from .terminal import print_line, print_pass_or_fail, print_report, print_table

if TYPE_CHECKING:
    from fixture.report.verdict import RetireReport, SealEvent, SealReport, UnsealReport


@click.command()
@mapping_flag
@click.option("--unverified", is_flag=True, help="Seal without a verdict. That stays on record.")
@evidence_flag
@switch_flag
@json_flag
@speed_flags
def seal(unverified: bool, evidence: str | None, as_json: bool, **flags: Any) -> int:
    """End the migration, so that no later run changes the target.

    After it, follow, map, idem and clean refuse the target. It needs a passing verdict: that of
    follow --final, or else one that it makes itself.
    """
    with open_migration({**flags, "batch": 1, "all_rows": True}) as (migration, scope):
        report = migration.seal(scope.params, unverified=unverified, evidence=evidence)
    return print_report(report, as_json, show_seal_report)


@click.command()
@mapping_flag
@click.option("--reason", metavar="TEXT", required=True, help="Why. It stays on record.")
@json_flag
def unseal(mapping: str | None, reason: str, as_json: bool) -> int:
    """Let ac15 write to the target again.

    It lifts a seal, or the checkpoint of a verdict.
    """
    from fixture import Migration

    return print_report(Migration(mapping).unseal(reason), as_json, _show_unseal_report)


@click.command()
@click.argument("folder")
@mapping_flag
@json_flag
def retire(folder: str, mapping: str | None, as_json: bool) -> int:
    """Export the journal of a sealed target into FOLDER, and drop it. The seal stays."""
    from fixture import Migration

    return print_report(Migration(mapping).retire(folder), as_json, _show_retire_report)


def _show_history(events: Iterable["SealEvent"]) -> None:
    rows = ((event.at, event.account, event.event, event.note) for event in events)
    print_table(("at", "by", "event", "note"), rows, left=4)


def show_seal_report(report: "SealReport") -> None:
    if report.verdict:
        show.verify_details(report.verdict)
        print_line()
    _show_history(report.history)
    grounds = "WITHOUT a verdict"
    if report.verdict:
        rows = show.format_matching_rows(report.verdict)
        grounds = f"on the verdict of {report.verdict.verified_at}: {rows}"
        if any(warning.kind == "target_changed" for warning in report.warnings):
            grounds += ". The target has been written since then, and was NOT verified again"
    state = "is sealed, but has no passing verdict" if report.sealed else "is not sealed"
    print_pass_or_fail(
        show.without_rounding_warnings(report),
        f"{report.database} is sealed, {grounds}.",
        f"{report.database} {state}.",
    )


def _show_unseal_report(report: "UnsealReport") -> None:
    _show_history(report.history)
    print_line(f"The {report.lifted} of {report.database} is lifted.")


def _show_retire_report(report: "RetireReport") -> None:
    print_table(("table", "rows"), ((exported.table, exported.rows) for exported in report.tables))
    print_line(f"The journal is now in {report.folder}. {report.database} stays sealed.")
