"""Prints the report of each migration command, for a person to read."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fixture.report.checklist import checks_summary

from .accounts import format_left_behind, print_not_covered, print_reconciliation
from .terminal import format_row_count, print_line, print_pass_or_fail, print_table

if TYPE_CHECKING:
    from fixture.report import reports


def _print_checks(checks: Iterable["reports.Check"]) -> None:
    body = [
        (check.status, ": ".join(filter(None, (check.table, check.name))), check.detail)
        for check in checks
    ]
    print_table(("result", "check", "detail"), body, left=3)


def _print_without_zero_columns(
    headings: Sequence[str], body: Sequence[Sequence[object]], optional: Sequence[str]
) -> None:
    """Prints a table. An `optional` column is left out if it is 0 in every row."""
    indexes = [
        index
        for index, heading in enumerate(headings)
        if heading not in optional or any(row[index] for row in body)
    ]
    print_table([headings[i] for i in indexes], [[row[i] for i in indexes] for row in body])


def ddl_report(report: "reports.DdlReport") -> None:
    for statement in report.skipped:
        print_line(f"skipped: {statement}", "yellow")
    for label, tables in (("created", report.created), ("already there", report.existing)):
        if tables:
            print_line(f"{report.database}, {label}: {', '.join(tables)}")


def map_report(report: "reports.MapReport") -> None:
    if report.passed or report.rows_written:
        _print_without_zero_columns(
            ("table", "inserted", "updated", "unchanged", "pruned"),
            [(t.table, t.inserted, t.updated, t.unchanged, t.pruned) for t in report.tables],
            optional=("pruned",),
        )
    pruned = sum(t.pruned for t in report.tables)
    done = f"{format_row_count(report.rows_written - pruned)} written"
    if pruned:
        done += f", {pruned:,} pruned"
    failure = "nothing was written"
    if report.rows_written:
        failure = f"stopped partway, with {done}. Fix the findings, and run it again"
    print_pass_or_fail(report, f"{report.scope}: {done}.", f"{report.scope}: {failure}.")


def verify_report(report: "reports.VerifyReport") -> None:
    verify_details(report)
    if failed_checks := report.only_failed_checks:
        failure = (
            f"every row matches, but the check {' and '.join(map(repr, failed_checks))} failed"
        )
    else:
        failure = "the target is not what the mapping gives"
    scope = report.scope
    print_pass_or_fail(
        without_rounding_warnings(report),
        f"{scope}: {format_matching_rows(report)}.",
        f"{scope}: {failure}.",
    )


def verify_details(report: "reports.VerifyReport") -> None:
    """Prints all of a verify report, except its findings and its PASS or FAIL."""
    legacy_totals = {total.legacy for compared in report.tables for total in compared.money}
    print_reconciliation(report.reconciliation, legacy_totals)
    if not report.passed or any(compared.not_ours for compared in report.tables):
        _print_row_counts(report.tables)
    _print_money_totals(report.tables)
    if any(check.status == "failed" for check in report.checks):
        _print_checks(report.checks)
    if report.checks:
        print_line(checks_summary(report.checks))
    if skipped := [check.name for check in report.checks if check.status == "skipped"]:
        print_line(f"skipped checks: {', '.join(skipped)}")
    for ids in report.identities:
        print_line(
            f"identity {ids.identity}: {ids.mentioned:,} mentioned, "
            f"{ids.verified:,} derived again by the server, {ids.trusted:,} trusted"
        )
    print_not_covered(report.not_covered)
    if report.different_moments:
        print_line(
            "The rows were read at different moments: this holds only if nobody wrote meanwhile."
        )


def format_matching_rows(report: "reports.VerifyReport") -> str:
    """What a passing verify says, such as "40 rows match in every mapped column"."""
    total = sum(compared.rows for compared in report.tables)
    matching = "1 row matches" if total == 1 else f"{format_row_count(total)} match"
    return f"{matching} in every mapped column{format_left_behind(report.reconciliation)}"


def without_rounding_warnings(report: "reports.Report") -> "reports.Report":
    """Removes the warnings about rounding, as the table of money totals counts those rows."""
    return replace(report, warnings=tuple(w for w in report.warnings if w.kind != "rounded"))


def _print_row_counts(tables: Sequence["reports.VerifiedTable"]) -> None:
    _print_without_zero_columns(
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


def _print_money_totals(tables: Sequence["reports.VerifiedTable"]) -> None:
    is_off = any(total.target != total.expected for t in tables for total in t.money)
    headings = ["money", "legacy", "target", "drift", "rounded"]
    if is_off:
        headings.append("off by")
    body = []
    for compared in tables:
        for total in compared.money:
            label = f"{compared.table}.{total.column} {total.currency or ''}".rstrip()
            row = [label, total.legacy, total.target, total.drift, total.rounded_rows]
            body.append([*row, total.gap] if is_off else row)
    print_table(headings, body)


def idem_report(report: "reports.IdemReport") -> None:
    _print_checks(report.checks)
    scope = report.scope
    print_pass_or_fail(
        report, f"{scope}: a rerun changes nothing.", f"{scope}: a rerun is not idempotent."
    )


def clean_report(report: "reports.CleanReport") -> None:
    remaining = "still needed" if report.passed else "still ours"
    _print_without_zero_columns(
        ("table", "deleted", "restored", remaining, "other sections", "not ours"),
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
        print_line(f"still mapped: {scope}")
    undone = sum(t.deleted + t.restored for t in report.tables)
    done = f"{format_row_count(undone)} undone" if undone else "nothing was undone"
    summary = f"{report.scope}: {done}."
    partway = f"{report.scope}: stopped partway, with {done}. Fix the findings, and run it again."
    print_pass_or_fail(report, summary, partway if undone else summary)


def count_report(report: "reports.CountReport") -> None:
    print_line(report.scope)
    _print_without_zero_columns(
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


def plan_report(report: "reports.PlanReport") -> None:
    print_reconciliation(report.reconciliation)
    body = []
    for planned in report.tables:
        owners = ", ".join(f"{o.owner} ({o.rows:,})" for o in planned.largest_owners[:3])
        body.append((planned.table, owners, planned.rows, planned.legacy_rows))
    if any(planned.largest_owners for planned in report.tables):
        print_table(("table", "largest owners (rows)", "in scope", "in legacy"), body, left=2)
    else:
        print_table(
            ("table", "in scope", "in legacy"), ((table, *rows) for table, _, *rows in body)
        )
    _print_cases(report)
    print_not_covered(report.not_covered)
    if report.cover_flags:
        print_line(f"To use this sample, give map and verify: {shlex.join(report.cover_flags)}")
    selected = format_row_count(sum(planned.rows for planned in report.tables))
    passed = f"{selected}, and no fatal case{format_left_behind(report.reconciliation)}"
    print_pass_or_fail(
        report, f"{report.scope}: {passed}.", f"{report.scope}: `map` would refuse it."
    )


def _print_cases(report: "reports.PlanReport") -> None:
    """Prints the cases that legacy has, then those that the sample misses, then all the others."""
    cases = [(planned.table, case) for planned in report.tables for case in planned.cases]
    in_legacy = [(section, case) for section, case in cases if case.legacy_rows]
    body = [
        (f"{section}.{case.column}", case.case, case.severity, case.rows, case.legacy_rows)
        for section, case in in_legacy
    ]
    print_table(("column", "case", "severity", "in scope", "in legacy"), body, left=3)
    if missed := [(section, case) for section, case in in_legacy if not case.rows]:
        _print_case_list("The sample misses:", missed)
    elif not report.scope.endswith("all rows"):
        print_line("The sample misses no case.")
    if absent := [(section, case) for section, case in cases if not case.legacy_rows]:
        _print_case_list("Cases that no legacy row meets:", absent)


def _print_case_list(heading: str, cases: Iterable[tuple[str, "reports.CaseCount"]]) -> None:
    """Prints a line for each section, such as `orders: cut (note, title); tie (price)`."""
    columns_by_section: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for section, case in cases:
        columns_by_section[section].setdefault(case.case, []).append(case.column)
    print_line(heading)
    for section, columns_by_case in columns_by_section.items():
        listed = (f"{label} ({', '.join(columns)})" for label, columns in columns_by_case.items())
        print_line(f"    {section}: {'; '.join(listed)}")


def mutate_report(report: "reports.MutateReport") -> None:
    killed: dict[str, list[str]] = defaultdict(list)
    not_killed = []
    for mutant in sorted(report.mutants, key=lambda mutant: mutant.table):
        subject = ".".join(filter(None, (mutant.table, mutant.column)))
        if mutant.outcome == "killed":
            killed[subject].append(mutant.kind)
        else:
            not_killed.append((subject, mutant.kind, f"{mutant.outcome}: {mutant.detail}"))
    body = [(subject, ", ".join(kinds)) for subject, kinds in killed.items()]
    print_table(("column", "killed"), body, left=2)
    print_table(("column", "mutant", "outcome"), not_killed, left=3)
    counts = Counter(mutant.outcome for mutant in report.mutants)
    totals = (f"{counts[outcome]} {outcome}" for outcome in ("killed", "survived", "not reached"))
    summary = f"{report.scope}: {', '.join(totals)}."
    print_pass_or_fail(report, summary, summary)


def save_report(report: "reports.SaveReport") -> None:
    body = [(saved.table, ", ".join(saved.masked), saved.rows) for saved in report.tables]
    print_table(("table", "masked", "rows"), body, left=2)
    if report.saved_empty:
        print_line(f"saved empty: {', '.join(report.saved_empty)}")
    print_line(f"routines: {report.routines}; triggers: {report.triggers}; views: {report.views}")
    total = format_row_count(sum(saved.rows for saved in report.tables))
    masked = "masked" if report.masked else "NOT masked"
    print_pass_or_fail(report, f"{total} saved in {report.folder}, {masked}.", "")
