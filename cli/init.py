"""ac15 init."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import show
from .options import json_flag, pairs
from .terminal import emit, line

if TYPE_CHECKING:
    from fixture.commands.init.run import InitReport


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default="mapping.toml")
@click.option("--legacy", metavar="DB", help="The database to read from.")
@click.option("--target", metavar="DB", help="The database to fill.")
@click.option(
    "--create-from",
    "script",
    metavar="SCRIPT",
    type=click.Path(path_type=Path),
    help="First create the target and its tables, as ddl does. Else they must exist.",
)
@click.option(
    "--pair",
    metavar="LEGACY=TARGET",
    multiple=True,
    callback=pairs,
    help="Pair two tables whose names differ. Repeatable.",
)
@click.option("--host", metavar="NAME", multiple=True, help="Allow another machine. Repeatable.")
@click.option("--builtin", is_flag=True, help="Write the AC-15 mapping and its target.sql instead.")
@json_flag
def init(
    file: Path,
    legacy: str | None,
    target: str | None,
    script: Path | None,
    pair: list[tuple[str, str]],
    host: tuple[str, ...],
    builtin: bool,
    as_json: bool,
) -> int:
    """Write a first mapping file from two live schemas.

    What is in doubt, or would lose something, is left in FILE (by default mapping.toml) as a
    question. No file is overwritten, and only --create-from writes a database.
    """
    from fixture.commands.init.run import copy_builtin, draft_mapping
    from fixture.db.settings import Settings

    paired = {new: old for old, new in pair}
    if len(paired) < len(pair):
        raise click.UsageError("--pair names a target table twice.")
    if builtin and not (legacy or target or script or pair or host):
        report = copy_builtin(file)
    elif legacy and target and not builtin:
        report = draft_mapping(file, Settings.from_env(), legacy, target, host, paired, script)
    else:
        raise click.UsageError("Give --legacy and --target, or --builtin alone.")
    return emit(report, as_json, _show)


def _show(report: "InitReport") -> None:
    if report.ddl:
        show.ddl(report.ddl)
    line(f"Wrote {' and '.join(report.files)}.")
    if report.tables:
        columns = f"{report.paired_columns} of {report.paired_columns + report.unpaired_columns}"
        line(f"Tables paired: {report.tables}. Columns: {columns}. Questions: {report.questions}.")
    first = "Answer and delete each question, then run" if report.questions else "Next"
    command = "check" if report.tables else "ddl"
    line(f"{first}: ac15 {command} --mapping {shlex.quote(report.files[0])}")
