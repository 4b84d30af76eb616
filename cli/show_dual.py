"""The reports of `ac15 dual`, in the terminal."""

from typing import TYPE_CHECKING

from fixture.report.findings import Finding

from .terminal import assignments, counted, findings, line, quoted, table, verdict

if TYPE_CHECKING:
    from fixture.report.dual import Difference, DualCheckReport, DualReport, PlayedScenario


def checked(report: "DualCheckReport") -> None:
    if report.routines_not_called:
        line(f"No operation calls: {', '.join(report.routines_not_called)}.")
    counts = f"{counted(report.operations, 'operation')}, {counted(report.scenarios, 'scenario')}"
    verdict(report, f"{report.file}: {counts}.", "")


def ran(report: "DualReport") -> None:
    failed = [each for each in report.scenarios if not each.passed]
    if not failed:
        _coverage(report)
    findings(report.warnings, "warning: ", "yellow")
    for scenario in failed:
        _scenario(scenario)
    if report.reproduction:
        line("To reproduce it, paste this into the file:")
        for text in report.reproduction.split("\n"):
            line(text)
        line()
    steps = counted(report.steps, "step") + (
        "" if report.seed is None else f" from seed {report.seed}"
    )
    sides = "old and old" if report.against_itself else "old and new"
    if report.passed:
        proviso = ", but for what is tolerated" if report.tolerated else ""
        line(f"PASS  {steps}: {sides} agree{proviso}.", "green")
    elif failed:
        where = (
            ""
            if report.reproduction
            else f" in {len(failed)} of {counted(len(report.scenarios), 'scenario')}"
        )
        line(f"FAIL  {steps}: {sides} differ{where}.", "red")
    else:
        findings(report.findings, "", "red")
        line(f"FAIL  {steps}: write a scenario in which it does, or take more --steps.", "red")


def _coverage(report: "DualReport") -> None:
    agreed = (
        (each.operation, ", ".join(f"{name} {steps:,}" for name, steps in each.outcomes.items()))
        for each in report.operations
    )
    table(["operation", "steps by outcome"], agreed, left=2)
    tolerated = (
        (
            each.verdict,
            " ".join(filter(None, (each.subject, each.currency))),
            each.times,
            each.sum,
            each.size,
        )
        for each in report.tolerated
    )
    table(["tolerated", "where", "times", "new less old", "without signs"], tolerated, left=2)
    for why in dict.fromkeys(f"{each.verdict}: {each.why}" for each in report.tolerated):
        line(why)
    if report.rewritten:
        line(f"To go on, the private target was corrected {counted(report.rewritten, 'time')}.")
    for label, text in report.left_out():
        line(f"{label}: {text}")


def _scenario(scenario: "PlayedScenario") -> None:
    steps = (
        (
            f"{number}. {step.operation}",
            assignments(step.old_inputs),
            step.old_outcome or "?",
            step.new_outcome or "?",
            step.verdict,
        )
        for number, step in enumerate(scenario.steps, 1)
    )
    line(f"In {scenario.name!r}:")
    table(["step", "inputs", "old", "new", "verdict"], steps, left=5)
    for differences in scenario.steps[-1].by_row:
        _row(differences)


def _row(differences: list["Difference"]) -> None:
    about = differences[0]
    findings((Finding(e.table, e.column, e.kind, 0, e.message) for e in differences), "", "red")
    if keys := [
        f"{side} {assignments(key)}"
        for side, key in (("old", about.old_key), ("new", about.new_key))
        if key
    ]:
        line(f"row: {'; '.join(keys)}")
    changes = [
        (change.column, *map(quoted, change.at(about.moments).values()))
        for each in differences
        for change in each.changes
    ]
    table(["column", *(each.replace("_", " ") for each in about.moments)], changes, left=5)
    if not changes:
        line()
