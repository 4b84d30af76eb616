"""The commands that move, check and undo rows."""

from contextlib import nullcontext
from typing import Any

import click

from . import show
from .inspect import check, explain
from .options import (
    expect_flag,
    json_flag,
    mapping_flag,
    max_prune_flag,
    open_migration,
    sample_flags,
    scope_flags,
    speed_flags,
    writing_speed_flags,
)
from .terminal import print_report


@click.command()
@click.argument("script", envvar="AC15_CORE_DDL", required=False)
@mapping_flag
@json_flag
def ddl(script: str | None, mapping: str | None, as_json: bool) -> int:
    """Create the target database and its tables.

    SCRIPT is a SQL file, such as a dump. It defaults to AC15_CORE_DDL, or else to target.sql next
    to the mapping file. The tables are created as the whole script would leave them, without rows.
    A table that already exists is not touched.
    """
    from fixture import Migration

    return print_report(Migration(mapping).ddl(script), as_json, show.ddl_report)


@click.command("map")
@scope_flags
@expect_flag
@click.option("--overwrite", is_flag=True, help="Replace rows that someone else wrote or changed.")
@click.option(
    "--prune", is_flag=True, help="With --all: remove mapped rows that legacy no longer has."
)
@max_prune_flag
@writing_speed_flags
def map_(
    as_json: bool,
    expect: dict[str, int],
    overwrite: bool,
    prune: bool,
    max_prune: int | None,
    **flags: Any,
) -> int:
    """Write legacy's rows to the target. A rerun writes only what changed."""
    with open_migration(flags) as (migration, scope):
        report = migration.map(
            scope, overwrite=overwrite, prune=prune, max_prune=max_prune, expect=expect
        )
    return print_report(report, as_json, show.map_report)


@click.command()
@scope_flags
@click.option("--html", metavar="FILE", help="Also write the report as HTML, to print and sign.")
@click.option(
    "--differences", metavar="FILE.csv", help="Write every row that differs to this file."
)
@speed_flags
def verify(as_json: bool, html: str | None, differences: str | None, **flags: Any) -> int:
    """Prove that the target holds what the mapping gives.

    The server computes every value again from legacy, in SQL, and it is compared with the target.
    """
    from fixture.report.rendering import report_file

    page = nullcontext(None) if html is None else report_file(html, "signoff.html")
    with page as write, open_migration(flags) as (migration, scope):
        report = migration.verify(scope, differences=differences)
        if write:
            write(report)
    return print_report(report, as_json, show.verify_report)


@click.command()
@scope_flags
@speed_flags
def idem(as_json: bool, **flags: Any) -> int:
    """Prove that map is idempotent: a rerun changes nothing."""
    with open_migration(flags) as (migration, scope):
        report = migration.idem(scope)
    return print_report(report, as_json, show.idem_report)


@click.command()
@scope_flags
@click.option("--force", is_flag=True, help="Also undo rows that someone has changed since.")
@writing_speed_flags
def clean(as_json: bool, force: bool, **flags: Any) -> int:
    """Undo what map wrote to the target.

    It keeps the rows that another mapped sample or batch still needs.
    """
    with open_migration(flags) as (migration, scope):
        report = migration.clean(scope, force=force)
    return print_report(report, as_json, show.clean_report)


@click.command()
@scope_flags
def count(as_json: bool, **flags: Any) -> int:
    """Count the selected rows in legacy and in the target."""
    with open_migration(flags) as (migration, scope):
        report = migration.count(scope)
    return print_report(report, as_json, show.count_report)


@click.command()
@scope_flags
@expect_flag
@click.option(
    "--cover", is_flag=True, help="Suggest a small sample that has every case in the data."
)
@click.option(
    "--set-aside", metavar="FILE.csv", help="Write the rows that are set aside to this file."
)
def plan(
    as_json: bool, expect: dict[str, int], cover: bool, set_aside: str | None, **flags: Any
) -> int:
    """Count what map would do, without writing to a database.

    It counts the rows, and the special cases among their values: those that would be rounded, cut
    or refused, say.
    """
    with open_migration(flags) as (migration, scope):
        report = migration.plan(scope, expect=expect, cover=cover, set_aside=set_aside)
    return print_report(report, as_json, show.plan_report)


@click.command()
@scope_flags
def mutate(as_json: bool, **flags: Any) -> int:
    """Prove that verify can fail, by planting bugs in map.

    It plants one bug at a time, and checks that verify notices. It works in the database
    <target>_ac15_scratch, and never writes to the target.
    """
    with open_migration(flags) as (migration, scope):
        report = migration.mutate(scope)
    return print_report(report, as_json, show.mutate_report)


@click.command()
@click.argument("folder")
@sample_flags
@click.option(
    "--unmasked", is_flag=True, help="Do not mask personal data: save every value as it is."
)
@click.option("--routines", metavar="DUMP.sql", help="Take routines and triggers from this file.")
def save(folder: str, as_json: bool, unmasked: bool, routines: str | None, **flags: Any) -> int:
    """Save a masked sample of legacy's rows as files in FOLDER.

    It covers every batch. To work from it without legacy: ac15 sandbox up --from FOLDER
    """
    with open_migration({**flags, "batch": 1}) as (migration, scope):
        report = migration.save(folder, scope, unmasked=unmasked, routines=routines)
    return print_report(report, as_json, show.save_report)


def _for_batch_2(command: click.Command) -> click.Command:
    """A hidden copy of the command with --batch fixed at 2, such as `map2` for `map`."""

    def run(**flags: Any) -> Any:
        return command.callback and command.callback(batch=2, **flags)

    flags = [flag for flag in command.params if flag.name != "batch"]
    summary = f"The same as {command.name} --batch 2."
    return click.Command(f"{command.name}2", callback=run, params=flags, help=summary, hidden=True)


_WITH_BATCH_2 = (map_, verify, idem, clean, count)
COMMANDS = (
    check,
    explain,
    ddl,
    plan,
    mutate,
    save,
    *_WITH_BATCH_2,
    *map(_for_batch_2, _WITH_BATCH_2),
)
