"""ac15 init."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fixture.errors import join_abridged

from . import show
from .options import json_flag, parse_pairs, target_engine_option
from .terminal import print_line, print_report

if TYPE_CHECKING:
    from fixture.commands.init.run import InitReport
    from fixture.db.dialect import Engine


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
    "--copy-schema",
    is_flag=True,
    help="Also write a target.sql with legacy's own tables, for a move without a redesign.",
)
@target_engine_option("mysql", envvar="AC15_TARGET_ENGINE")
@click.option("--target-schema", metavar="NAME", help="In PostgreSQL. [default: public]")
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
    copy_schema: bool,
    target_engine: "Engine",
    target_schema: str | None,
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
    from fixture.commands.init.run import copy_builtin, copy_legacy_schema, draft_mapping
    from fixture.db.access import Access
    from fixture.db.settings import Settings

    pairs = {target_table: legacy_table for legacy_table, target_table in pair}
    if len(pairs) < len(pair):
        raise click.UsageError("--pair names a target table twice.")
    if same_database and not (pair and legacy == target):
        raise click.UsageError("--same-database needs --pair, and one name for both databases.")
    if copy_schema and (script or pair or same_database):
        raise click.UsageError("--copy-schema takes no --create-from, --pair or --same-database.")
    if target_schema and target_engine != "postgresql":
        raise click.UsageError("--target-schema needs --target-engine postgresql.")
    about_databases = legacy, target, script, copy_schema, target_schema, pair, host, same_database
    if builtin and not any(about_databases):
        return print_report(copy_builtin(file, target_engine), as_json, _print_init_report)
    if builtin or not (legacy and target):
        raise click.UsageError("Give --legacy and --target, or --builtin alone.")

    settings = Settings.from_env(target_engine=target_engine)
    access = Access(
        target=settings.target,
        legacy=settings.legacy,
        target_db=target,
        legacy_db=legacy,
        hosts=host,
        writable=(target,),
        file=f"{file}, with --host NAME",
        may_be_one_database=same_database,
        target_engine=target_engine,
        postgres_schemas=(target_schema or "public",),
    )
    if copy_schema:
        return print_report(copy_legacy_schema(file, access), as_json, _print_copy_report)
    return print_report(draft_mapping(file, access, pairs, script), as_json, _print_init_report)


def _print_copy_report(report: "InitReport") -> None:
    print_line(f"Wrote {' and '.join(report.files)}.")
    print_line(
        f"Tables: {report.tables}. Columns: {report.paired_columns}. Questions: {report.questions}."
    )
    if report.not_copied:
        print_line(
            f"Not copied, and listed in target.sql: {join_abridged(report.not_copied, '; ')}."
        )
    _print_next_step(report, "ddl")


def _print_init_report(report: "InitReport") -> None:
    if report.ddl:
        show.ddl_report(report.ddl)
    print_line(f"Wrote {' and '.join(report.files)}.")
    if report.tables:
        columns = f"{report.paired_columns} of {report.paired_columns + report.unpaired_columns}"
        print_line(
            f"Tables paired: {report.tables}. Columns: {columns}. Questions: {report.questions}."
        )
    _print_next_step(report, "check" if report.tables else "ddl")


def _print_next_step(report: "InitReport", command: str) -> None:
    advice = "Answer and delete each question, then run" if report.questions else "Next"
    print_line(f"{advice}: ac15 {command} --mapping {shlex.quote(report.files[0])}")
