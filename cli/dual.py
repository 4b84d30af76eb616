"""The commands `ac15 dual init`, `check`, `run` and `explore`."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import show_dual
from .options import combine_flags, json_flag, mapping_flag
from .terminal import print_report

if TYPE_CHECKING:
    from fixture.dual import DualRun
    from fixture.report.dual import DualReport

_report_flags = combine_flags(
    click.argument("file"),
    click.option(
        "--self",
        "against_itself",
        is_flag=True,
        help="Run old against old, to see what differs by chance.",
    ),
    click.option("--html", metavar="FILE", help="Also write the report as a page."),
    click.option("--junit", metavar="FILE", help="Also write it as JUnit XML."),
    json_flag,
)


@click.group()
def dual() -> None:
    """Compare the old code with the new code.

    They run side by side on a saved sample. FILE is a TOML file with the operations and scenarios.
    """


@dual.command()
@click.argument("sample", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path), default="dual.toml")
@mapping_flag
@json_flag
def init(sample: Path, file: Path, mapping: str | None, as_json: bool) -> int:
    """Draft FILE from the routines of a saved SAMPLE.

    FILE is dual.toml by default, and is never overwritten. It runs with --self as it is.
    """
    from fixture.dual.draft.run import draft_dual_file

    report = draft_dual_file(file, sample, Path(mapping) if mapping else None)
    return print_report(report, as_json, show_dual.print_init_report)


@dual.command()
@click.argument("file")
@json_flag
def check(file: str, as_json: bool) -> int:
    """Check FILE, and list the routines that no operation calls."""
    from fixture.dual import DualRun

    return print_report(DualRun(file).check(), as_json, show_dual.print_check_report)


@dual.command()
@click.option("--scenario", metavar="NAME", multiple=True, help="Only this one. Repeatable.")
@_report_flags
def run(scenario: tuple[str, ...], **flags: Any) -> int:
    """Play the scenarios of FILE on both sides, and compare each step."""
    return _run_and_report(lambda dual_run: dual_run.run(*scenario), **flags)


@dual.command()
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Default: a random one.")
@click.option("--steps", type=click.IntRange(1), metavar="N", default=1000, help="Default: 1,000.")
@click.option("--write", metavar="FILE", help="Write a few scenarios that reach all that it did.")
@_report_flags
def explore(seed: int | None, steps: int, write: str | None, **flags: Any) -> int:
    """Search for a difference between the old code and the new.

    It generates steps until the sides differ, and prints the fewest that show it.
    """
    return _run_and_report(lambda dual_run: dual_run.explore(seed, steps, write), **flags)


def _run_and_report(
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
        writers = [
            stack.enter_context(report_file(path, template))
            for path, template in ((html, "dual.html"), (junit, "dual.xml"))
            if path is not None
        ]
        with DualRun(file, against_itself) as dual_run:
            report = work(dual_run)
        for write in writers:
            write(report)
    return print_report(report, as_json, show_dual.print_run_report)
