"""Each report as a person reads it."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fixture.report.checklist import checks_summary

from . import accounts
from .terminal import line, rows, table, verdict

if TYPE_CHECKING:
    from fixture.report import reports


def _checks(checks: Iterable["reports.Check"]) -> None:
    listed = ((c.status, ": ".join(filter(None, (c.table, c.name))), c.detail) for c in checks)
    table(("result", "check", "detail"), listed, left=3)


def _table_without_zeros(
    headings: Sequence[str], listed: Sequence[Sequence[object]], optional: Sequence[str]
) -> None:
    """An `optional` column is left out if it is 0 in every row."""
    shown = [
        at
        for at, heading in enumerate(headings)
        if heading not in optional or any(row[at] for row in listed)
    ]
    table([headings[at] for at in shown], ([row[at] for at in shown] for row in listed))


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
    pruned = sum(each.pruned for each in report.tables)
    done = f"{rows(report.rows_written - pruned)} written"
    if pruned:
        done += f", {pruned:,} pruned"
    left = (
        f"stopped with {done}; `clean --all` undoes the load"
        if report.rows_written
        else "nothing was written"
    )
    verdict(report, f"{report.scope}: {done}.", f"{report.scope}: {left}.")


def _compared(tables: Sequence["reports.Compared"]) -> None:
    _table_without_zeros(
        ("table", "rows", "columns", "missing", "extra", "differing", "other sections", "not ours"),
        [
            (
                *(t.table, t.rows, len(t.columns), t.missing, t.extra, t.differing),
                *(t.other_sections, t.not_ours - t.other_sections),
            )
            for t in tables
        ],
        optional=("other sections", "not ours"),
    )


def _money(tables: Sequence["reports.Compared"]) -> None:
    totals = [(each.table, total) for each in tables for total in each.money]
    width = 6 if any(total.target != total.expected for _, total in totals) else 5
    listed = (
        (f"{t}.{m.column} {m.currency or ''}", m.legacy, m.target, m.drift, m.rounded_rows, m.gap)
        for t, m in totals
    )
    headings = ("money", "legacy", "target", "drift", "rounded", "off by")
    table(headings[:width], ((label.rstrip(), *rest)[:width] for label, *rest in listed))


def verified_figures(report: "reports.VerifyReport") -> None:
    totals = {total.legacy for each in report.tables for total in each.money}
    accounts.reconciliation(report.reconciliation, totals)
    if not report.passed or any(each.not_ours for each in report.tables):
        _compared(report.tables)
    _money(report.tables)
    if any(check.status == "failed" for check in report.checks):
        _checks(report.checks)
    if report.checks:
        line(checks_summary(report.checks))
    if skipped := [check.name for check in report.checks if check.status == "skipped"]:
        line(f"skipped checks: {', '.join(skipped)}")
    for each in report.identities:
        line(
            f"identity {each.identity}: {each.mentioned:,} mentioned, "
            f"{each.verified:,} derived again by the server, {each.trusted:,} trusted"
        )
    accounts.not_covered(report.not_covered)
    if report.different_moments:
        line("Its parts were read at different moments: this holds only if nobody wrote meanwhile.")


def matches(report: "reports.VerifyReport") -> str:
    total = sum(each.rows for each in report.tables)
    checked = "1 row matches" if total == 1 else f"{rows(total)} match"
    return f"{checked} in every column{accounts.behind(report.reconciliation)}"


def without_rounding(report: "reports.Report") -> "reports.Report":
    """The table of money has counted those rows."""
    return replace(report, warnings=tuple(w for w in report.warnings if w.kind != "rounded"))


def verified(report: "reports.VerifyReport") -> None:
    verified_figures(report)
    scope = report.scope
    verdict(
        without_rounding(report), f"{scope}: {matches(report)}.", f"{scope}: {_failure(report)}."
    )


def _failure(report: "reports.VerifyReport") -> str:
    if named := report.only_failed_checks:
        return f"every row matches, but the check {' and '.join(map(repr, named))} failed"
    return "the target is not what the mapping gives"


def idem(report: "reports.IdemReport") -> None:
    _checks(report.checks)
    verdict(
        report, f"{report.scope}: a rerun changes nothing.", f"{report.scope}: a rerun is not idle."
    )


def cleaned(report: "reports.CleanReport") -> None:
    left = "still needed" if report.passed else "still ours"
    _table_without_zeros(
        ("table", "deleted", "restored", left, "other sections", "not ours"),
        [
            (
                *(t.table, t.deleted, t.restored),
                *(t.still_needed - t.other_sections, t.other_sections, t.not_ours),
            )
            for t in report.tables
        ],
        optional=("other sections",),
    )
    for scope in report.other_scopes:
        line(f"still mapped: {scope}")
    undone = sum(each.deleted + each.restored for each in report.tables)
    outcome = f"{report.scope}: {f'{rows(undone)} undone' if undone else 'nothing was undone'}."
    verdict(report, outcome, outcome)


def counted(report: "reports.CountReport") -> None:
    line(report.scope)
    _table_without_zeros(
        ("table", "legacy", "target", "whole target table", "of which ours", "other sections"),
        [
            (
                t.table,
                t.legacy,
                t.target,
                t.target_total,
                t.ours - t.other_sections,
                t.other_sections,
            )
            for t in report.tables
        ],
        optional=("other sections",),
    )


def planned(report: "reports.PlanReport") -> None:
    accounts.reconciliation(report.reconciliation)
    table(
        ("table", "largest owners", "in scope", "in legacy"),
        (
            (
                t.table,
                ", ".join(f"{o.owner} ({o.rows:,})" for o in t.largest_owners[:3]),
                t.rows,
                t.legacy_rows,
            )
            for t in report.tables
        ),
        left=2,
    )
    cases = [(each.table, case) for each in report.tables for case in each.cases]
    table(
        ("column", "case", "severity", "in scope", "in legacy"),
        (
            (f"{t}.{c.column}", c.case, c.severity, c.rows, c.legacy_rows)
            for t, c in cases
            if c.legacy_rows
        ),
        left=3,
    )
    for heading, chosen in (
        ("The sample misses", [(t, c) for t, c in cases if c.legacy_rows and not c.rows]),
        ("The data never has", [(t, c) for t, c in cases if not c.legacy_rows]),
    ):
        grouped: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name, case in chosen:
            grouped[name, case.case].append(case.column)
        if chosen:
            line(f"{heading}:")
        elif "sample" in heading and not report.scope.endswith("all rows"):
            line(f"{heading} no case.")
        for name in dict.fromkeys(name for name, _ in grouped):
            listed = (f"{case} ({', '.join(of)})" for (t, case), of in grouped.items() if t == name)
            line(f"    {name}: {'; '.join(listed)}")
    accounts.not_covered(report.not_covered)
    if report.cover_flags:
        line(f"To use this sample, give map and verify: {shlex.join(report.cover_flags)}")
    selected = rows(sum(each.rows for each in report.tables))
    passed = f"{selected}, and no fatal case{accounts.behind(report.reconciliation)}"
    verdict(report, f"{report.scope}: {passed}.", f"{report.scope}.")


def mutated(report: "reports.MutateReport") -> None:
    killed: dict[str, list[str]] = defaultdict(list)
    others = []
    for mutant in sorted(report.mutants, key=lambda each: each.table):
        subject = ".".join(filter(None, (mutant.table, mutant.column)))
        if mutant.outcome == "killed":
            killed[subject].append(mutant.kind)
        else:
            others.append((subject, mutant.kind, f"{mutant.outcome}: {mutant.detail}"))
    table(("column", "killed"), ((of, ", ".join(kinds)) for of, kinds in killed.items()), left=2)
    table(("column", "mutant", "outcome"), others, left=3)
    counts = Counter(mutant.outcome for mutant in report.mutants)
    summary = ", ".join(f"{counts[each]} {each}" for each in ("killed", "survived", "not reached"))
    verdict(report, f"{report.scope}: {summary}.", f"{report.scope}: {summary}.")


def saved(report: "reports.SaveReport") -> None:
    listed = ((each.table, ", ".join(each.masked), each.rows) for each in report.tables)
    table(("table", "masked", "rows"), listed, left=2)
    if report.saved_empty:
        line(f"saved empty: {', '.join(report.saved_empty)}")
    line(f"routines: {report.routines}; triggers: {report.triggers}; views: {report.views}")
    total = rows(sum(each.rows for each in report.tables))
    verdict(
        report,
        f"{total} saved in {report.folder}, {'masked' if report.masked else 'NOT masked'}.",
        "",
    )
