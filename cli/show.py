"""Each report as a person reads it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from .terminal import line, rows, table, verdict

if TYPE_CHECKING:
    from fixture.report import reports


def _checks(checks: Iterable["reports.Check"]) -> None:
    listed = ((c.status, ": ".join(filter(None, (c.table, c.name))), c.detail) for c in checks)
    table(("result", "check", "detail"), listed, left=3)


def ddl(report: "reports.DdlReport") -> None:
    for statement in report.skipped:
        line(f"skipped: {statement}", "yellow")
    for label, tables in (("created", report.created), ("already there", report.existing)):
        if tables:
            line(f"{report.database}, {label}: {', '.join(tables)}")


def mapped(report: "reports.MapReport") -> None:
    width = 5 if any(each.pruned for each in report.tables) else 4
    if report.passed or report.rows_written:
        listed = (
            (t.table, t.inserted, t.updated, t.unchanged, t.pruned)[:width] for t in report.tables
        )
        table(("table", "inserted", "updated", "unchanged", "pruned")[:width], listed)
    written = f"{rows(report.rows_written)} written"
    left = f"{written}; `clean --all` undoes them" if report.rows_written else "nothing was written"
    verdict(report, f"{report.scope}: {written}.", f"{report.scope}: {left}.")


def verified(report: "reports.VerifyReport") -> None:
    width = 7 if any(each.not_ours for each in report.tables) else 6
    table(
        ("table", "rows", "columns", "missing", "extra", "differing", "not ours")[:width],
        (
            (t.table, t.rows, len(t.columns), t.missing, t.extra, t.differing, t.not_ours)[:width]
            for t in report.tables
        ),
    )
    table(
        ("money", "legacy", "target", "drift", "rounded"),
        (
            (
                f"{each.table}.{total.column}",
                total.legacy,
                total.target,
                total.drift,
                total.rounded_rows,
            )
            for each in report.tables
            for total in each.money
        ),
    )
    _checks(report.checks)
    for each in report.identities:
        line(
            f"identity {each.identity}: {each.mentioned:,} ids, {each.verified:,} derived again "
            f"by the server, {each.trusted:,} trusted"
        )
    checked = rows(sum(each.rows for each in report.tables))
    verdict(
        replace(report, warnings=tuple(w for w in report.warnings if w.kind != "rounded")),
        f"{report.scope}: {checked} match in every column.",
        f"{report.scope}: the target is not what the mapping gives.",
    )


def idem(report: "reports.IdemReport") -> None:
    _checks(report.checks)
    verdict(
        report, f"{report.scope}: a rerun changes nothing.", f"{report.scope}: a rerun is not idle."
    )


def cleaned(report: "reports.CleanReport") -> None:
    left = "still needed" if report.passed else "still ours"
    table(
        ("table", "deleted", "restored", left, "not ours"),
        ((t.table, t.deleted, t.restored, t.still_needed, t.not_ours) for t in report.tables),
    )
    for scope in report.other_scopes:
        line(f"still mapped: {scope}")
    undone = sum(each.deleted + each.restored for each in report.tables)
    outcome = f"{report.scope}: {f'{rows(undone)} undone' if undone else 'nothing was undone'}."
    verdict(report, outcome, outcome)


def counted(report: "reports.CountReport") -> None:
    line(report.scope)
    table(
        ("table", "legacy", "target", "whole target table", "of which ours"),
        ((t.table, t.legacy, t.target, t.target_total, t.ours) for t in report.tables),
    )
