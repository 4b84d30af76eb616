"""Prints the reports of `ac15 dual` in the terminal."""

import shlex
from collections import Counter
from itertools import compress
from typing import TYPE_CHECKING

from fixture.report.findings import Finding

from .terminal import (
    format_assignments,
    format_count,
    print_findings,
    print_line,
    print_pass_or_fail,
    print_table,
    quote_value,
)

if TYPE_CHECKING:
    from fixture.report.dual import (
        Difference,
        DualCheckReport,
        DualInitReport,
        DualReport,
        PlayedScenario,
    )

_EXCERPT_CHARACTERS = 100


def print_init_report(report: "DualInitReport") -> None:
    print_line(f"Wrote {report.file}: {format_count(len(report.operations), 'operation')}.")
    print_line(f"To see what they reach, run: ac15 dual explore {shlex.quote(report.file)} --self")


def print_check_report(report: "DualCheckReport") -> None:
    if report.routines_not_called:
        print_line(f"No operation calls: {', '.join(report.routines_not_called)}.")
    if report.without_new_side:
        print_line(
            f"No new side yet, so only --self can run: {', '.join(report.without_new_side)}."
        )
    operations = format_count(report.operations, "operation")
    scenarios = format_count(report.scenarios, "scenario")
    print_pass_or_fail(report, f"{report.file}: {operations}, {scenarios}.", "")


def print_run_report(report: "DualReport") -> None:
    failed = [scenario for scenario in report.scenarios if not scenario.passed]
    if not failed:
        _print_coverage(report)
    print_findings(report.warnings, "warning: ", "yellow")
    for scenario in failed:
        _print_failed_scenario(scenario)
    if report.reproduction:
        print_line("To reproduce it, paste this into the file:")
        for text in report.reproduction.split("\n"):
            print_line(text)
        print_line()
    if written := report.written:
        scenarios = format_count(written.scenarios, "scenario")
        steps = format_count(written.steps, "step")
        print_line(f"Wrote {scenarios} to {written.file}: {steps}, {written.branches:,} branches.")
        print_line("To have `ac15 dual run` play them, list that file under `include`.")
    _print_verdict(report, len(failed))


def _print_verdict(report: "DualReport", failed_scenarios: int) -> None:
    steps = format_count(report.steps, "step")
    if report.seed is not None:
        steps += f" from seed {report.seed}"
    sides = "old and old" if report.against_itself else "old and new"
    if report.passed:
        proviso = ", but for what is tolerated" if report.tolerated else ""
        verdict = f"{sides} agree{proviso}"
    elif not failed_scenarios:
        print_findings(report.findings, "", "red")
        verdict = "too little was reached. Add a scenario or more steps"
    elif report.reproduction:
        verdict = f"{sides} differ"
    else:
        scenarios = format_count(len(report.scenarios), "scenario")
        verdict = f"{sides} differ in {failed_scenarios} of {scenarios}"
    word, color = ("PASS", "green") if report.passed else ("FAIL", "red")
    print_line(f"{word}  {steps}: {verdict}. {report.branches.summary}.", color)


def _print_coverage(report: "DualReport") -> None:
    """Prints what the steps reached, what was tolerated, and what was not compared."""
    operations = []
    for operation in report.operations:
        counts = (f"{outcome} {steps:,}" for outcome, steps in operation.outcomes.items())
        trials = operation.races, operation.interruptions
        operations.append((operation.operation, ", ".join(counts), *trials))
    print_table(["operation", "steps by outcome", "at once", "cut off"], operations, left=2)

    unreached = [
        (f"{b.routine}, line {b.line}", b.label + f" ({times}×)" * (times > 1), _excerpt(b.text))
        for b, times in Counter(report.branches.unreached).items()
    ]
    print_table(["branch not reached", "", "source"], unreached, left=3)

    tolerated = []
    for total in report.tolerated:
        where = " ".join(filter(None, (total.subject, total.currency)))
        tolerated.append((total.verdict, where, total.times, total.sum, total.size))
    print_table(["tolerated", "where", "times", "new less old", "without signs"], tolerated, left=2)
    for why in dict.fromkeys(f"{total.verdict}: {total.why}" for total in report.tolerated):
        print_line(why)
    if report.rewritten:
        times = format_count(report.rewritten, "time")
        print_line(f"To keep the sides in step, the private target was corrected {times}.")

    for label, text in report.left_out():
        print_line(f"{label}: {text}")


def _print_failed_scenario(scenario: "PlayedScenario") -> None:
    headings = ["step", "inputs", "old", "new", "verdict", "at", "also"]
    steps = [
        (
            f"{number}. {step.operation}",
            format_assignments({n: text and _excerpt(text) for n, text in step.old_inputs.items()}),
            step.old_outcome or "?",
            step.new_outcome or "?",
            step.verdict,
            step.at or "",
            step.trial,
        )
        for number, step in enumerate(scenario.steps, 1)
    ]
    is_used = [any(column) for column in zip(*steps, strict=True)]
    print_line(f"In {scenario.name!r}:")
    rows = (list(compress(step, is_used)) for step in steps)
    print_table(list(compress(headings, is_used)), rows, left=len(headings))
    for differences in scenario.steps[-1].by_row:
        _print_row(differences)


def _excerpt(text: str) -> str:
    """The page and the JSON report have all of it."""
    return text if len(text) <= _EXCERPT_CHARACTERS else f"{text[:_EXCERPT_CHARACTERS]}…"


def _print_row(differences: list["Difference"]) -> None:
    """Prints the differences of one row, which all have the same keys and moments."""
    first = differences[0]
    print_findings(
        (Finding(d.table, d.column, d.kind, 0, d.message) for d in differences), "", "red"
    )
    keys = {"old": first.old_key, "new": first.new_key}
    if described := [f"{side} {format_assignments(key)}" for side, key in keys.items() if key]:
        print_line(f"row: {'; '.join(described)}")
    changes = [
        (change.column, *map(quote_value, change.at(first.moments).values()))
        for difference in differences
        for change in difference.changes
    ]
    print_table(
        ["column", *(moment.replace("_", " ") for moment in first.moments)], changes, left=5
    )
    if not changes:
        print_line()
