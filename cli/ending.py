"""ac15 seal, unseal and retire."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from . import show
from .options import evidence_flag, json_flag, mapping_flag, opened, speed_flags, switch_flag
from .terminal import emit, line, table, verdict

if TYPE_CHECKING:
    from fixture.report.verdict import RetireReport, SealEvent, SealReport, UnsealReport


@click.command()
@mapping_flag
@click.option("--unverified", is_flag=True, help="Seal without a verdict, on record.")
@evidence_flag
@switch_flag
@json_flag
@speed_flags
def seal(unverified: bool, evidence: str | None, as_json: bool, **flags: Any) -> int:
    """End the migration: follow, map, idem and clean then refuse the target.

    It needs a passing verdict: that of follow --final, or else one that it makes itself.
    """
    with opened({**flags, "batch": 1, "all_rows": True}) as (migration, scope):
        report = migration.seal(scope.params, unverified=unverified, evidence=evidence)
    return emit(report, as_json, sealed)


@click.command()
@mapping_flag
@click.option("--reason", metavar="TEXT", required=True, help="Why. It stays on record.")
@json_flag
def unseal(mapping: str | None, reason: str, as_json: bool) -> int:
    """Lift a seal, or the checkpoint of a verdict, so that the target can be written again."""
    from fixture import Migration

    return emit(Migration(mapping).unseal(reason), as_json, _unsealed)


@click.command()
@click.argument("folder")
@mapping_flag
@json_flag
def retire(folder: str, mapping: str | None, as_json: bool) -> int:
    """Export the journal of a sealed target into FOLDER, and drop it. The seal stays."""
    from fixture import Migration

    return emit(Migration(mapping).retire(folder), as_json, _retired)


def _history(events: Iterable["SealEvent"]) -> None:
    table(
        ("at", "by", "event", "note"), ((e.at, e.account, e.event, e.note) for e in events), left=4
    )


def sealed(report: "SealReport") -> None:
    if report.verdict:
        show.verified_figures(report.verdict)
        line()
    _history(report.history)
    grounds = "WITHOUT a verdict"
    if report.verdict:
        grounds = f"on the verdict of {report.verdict.verified_at}: {show.matches(report.verdict)}"
    state = "is sealed, but has no passing verdict" if report.sealed else "is not sealed"
    verdict(
        show.without_rounding(report),
        f"{report.database} is sealed, {grounds}.",
        f"{report.database} {state}.",
    )


def _unsealed(report: "UnsealReport") -> None:
    _history(report.history)
    line(f"The {report.lifted} of {report.database} is lifted.")


def _retired(report: "RetireReport") -> None:
    table(("table", "rows"), ((exported.table, exported.rows) for exported in report.tables))
    line(f"The journal is now in {report.folder}. {report.database} stays sealed.")
