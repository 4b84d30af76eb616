"""ac15 dual check, run and explore."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from . import show_dual
from .options import json_flag, together
from .terminal import emit

if TYPE_CHECKING:
    from fixture.dual import DualRun
    from fixture.report.dual import DualReport

_report_flags = together(
    click.argument("file"),
    click.option(
        "--self", "against_itself", is_flag=True, help="Old against old, to see the noise."
    ),
    click.option("--html", metavar="FILE", help="Also write the report as a page."),
    click.option("--junit", metavar="FILE", help="Also write it as JUnit XML."),
    json_flag,
)


@click.group()
def dual() -> None:
    """Run the old procedures and the new code side by side, on a saved sample."""


@dual.command()
@click.argument("file")
@json_flag
def check(file: str, as_json: bool) -> int:
    """Check FILE, and list the routines that no operation calls."""
    from fixture.dual import DualRun

    return emit(DualRun(file).check(), as_json, show_dual.checked)


@dual.command()
@click.option("--scenario", metavar="NAME", multiple=True, help="Only this one. Repeatable.")
@_report_flags
def run(scenario: tuple[str, ...], **flags: Any) -> int:
    """Play the scenarios of FILE on both sides, and compare each step."""
    return _reported(lambda running: running.run(*scenario), **flags)


@dual.command()
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Default: a random one.")
@click.option("--steps", type=click.IntRange(1), metavar="N", default=1000, help="Default: 1,000.")
@_report_flags
def explore(seed: int | None, steps: int, **flags: Any) -> int:
    """Generate steps until the sides differ, and print the fewest that show it."""
    return _reported(lambda running: running.explore(seed, steps), **flags)


def _reported(
    work: Callable[["DualRun"], "DualReport"],
    file: str,
    against_itself: bool,
    html: str | None,
    junit: str | None,
    as_json: bool,
) -> int:
    from fixture.dual import DualRun
    from fixture.report.rendering import report_file

    with ExitStack() as stack:
        asked = {"dual.html": html, "dual.xml": junit}
        writers = [
            stack.enter_context(report_file(f, t)) for t, f in asked.items() if f is not None
        ]
        with DualRun(file, against_itself) as running:
            report = work(running)
        for write in writers:
            write(report)
    return emit(report, as_json, show_dual.ran)
