"""ac15 init."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import show
from .options import json_flag, parse_pairs
from .terminal import print_line, print_report

if TYPE_CHECKING:
    from fixture.commands.init.run import InitReport


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default="mapping.toml")
@click.option("--legacy", metavar="DB", help="The old database, to read from.")
@click.option("--target", metavar="DB", help="The new database, to fill.")
@click.option(
    "--create-from",
    "script",
    metavar="SCRIPT",
    type=click.Path(path_type=Path),
    help="First create the target's tables from this SQL file. Otherwise they must exist.",
)
@click.option(
    "--pair",
    metavar="LEGACY=TARGET",
    multiple=True,
    callback=parse_pairs,
    help="Pair two tables whose names differ. Repeatable.",
)
@click.option(
    "--host",
    metavar="NAME",
    multiple=True,
    help="Allow a server on this host, besides this machine. Repeatable.",
)
@click.option(
    "--same-database",
    is_flag=True,
    help="The new tables are in the old database. Name each of them with --pair.",
)
@click.option(
    "--builtin", is_flag=True, help="Write the built-in AC-15 mapping and its target.sql instead."
)
@json_flag
def init(
    file: Path,
    legacy: str | None,
    target: str | None,
    script: Path | None,
    pair: list[tuple[str, str]],
    host: tuple[str, ...],
    same_database: bool,
    builtin: bool,
    as_json: bool,
) -> int:
    """Write a first mapping file from two live schemas.

    It pairs tables and columns by name, and writes FILE (by default mapping.toml). Whatever is in
    doubt, or would lose data, becomes a question in the file for you to answer. No file is
    overwritten, and only --create-from writes to a database.
    """
    from fixture.commands.init.run import copy_builtin, draft_mapping
    from fixture.db.settings import Settings

    pairs = {target_table: legacy_table for legacy_table, target_table in pair}
    if len(pairs) < len(pair):
        raise click.UsageError("--pair names a target table twice.")
    if same_database and not (pair and legacy == target):
        raise click.UsageError("--same-database needs --pair, and one name for both databases.")
    if builtin and not (legacy or target or script or pair or host or same_database):
        report = copy_builtin(file)
    elif legacy and target and not builtin:
        settings = Settings.from_env()
        report = draft_mapping(file, settings, legacy, target, host, pairs, script, same_database)
    else:
        raise click.UsageError("Give --legacy and --target, or --builtin alone.")
    return print_report(report, as_json, _print_init_report)


def _print_init_report(report: "InitReport") -> None:
    if report.ddl:
        show.ddl_report(report.ddl)
    print_line(f"Wrote {' and '.join(report.files)}.")
    if report.tables:
        columns = f"{report.paired_columns} of {report.paired_columns + report.unpaired_columns}"
        print_line(
            f"Tables paired: {report.tables}. Columns: {columns}. Questions: {report.questions}."
        )
    advice = "Answer and delete each question, then run" if report.questions else "Next"
    command = "check" if report.tables else "ddl"
    print_line(f"{advice}: ac15 {command} --mapping {shlex.quote(report.files[0])}")
