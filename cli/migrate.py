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
    opened,
    sample_flags,
    scope_flags,
    speed_flags,
)
from .terminal import emit


@click.command()
@click.argument("script", envvar="AC15_CORE_DDL", required=False)
@mapping_flag
@json_flag
def ddl(script: str | None, mapping: str | None, as_json: bool) -> int:
    """Create the target database and its tables.

    Creates the tables of SCRIPT (or AC15_CORE_DDL; by default target.sql beside the mapping
    file), as the server would have them after it. It leaves existing tables as they are.
    """
    from fixture import Migration

    return emit(Migration(mapping).ddl(script), as_json, show.ddl)


@click.command("map")
@scope_flags
@expect_flag
@click.option("--overwrite", is_flag=True, help="Replace rows that someone else wrote or changed.")
@click.option("--prune", is_flag=True, help="With --all: remove our rows whose legacy row is gone.")
@max_prune_flag
@speed_flags
def map_(
    as_json: bool,
    expect: dict[str, int],
    overwrite: bool,
    prune: bool,
    max_prune: int | None,
    **flags: Any,
) -> int:
    """Write legacy's rows to the target. A rerun writes only what changed."""
    with opened(flags) as (migration, scope):
        report = migration.map(
            scope, overwrite=overwrite, prune=prune, max_prune=max_prune, expect=expect
        )
    return emit(report, as_json, show.mapped)


@click.command()
@scope_flags
@click.option("--html", metavar="FILE", help="Also write the report as a page to print and sign.")
@click.option("--differences", metavar="FILE.csv", help="List every row that differs there.")
@speed_flags
def verify(as_json: bool, html: str | None, differences: str | None, **flags: Any) -> int:
    """Compare every value with what the server computes from legacy."""
    from fixture.report.rendering import report_file

    page = nullcontext(None) if html is None else report_file(html, "signoff.html")
    with page as write, opened(flags) as (migration, scope):
        report = migration.verify(scope, differences=differences)
        if write:
            write(report)
    return emit(report, as_json, show.verified)


@click.command()
@scope_flags
@speed_flags
def idem(as_json: bool, **flags: Any) -> int:
    """Map again, and prove that it changes nothing."""
    with opened(flags) as (migration, scope):
        report = migration.idem(scope)
    return emit(report, as_json, show.idem)


@click.command()
@scope_flags
@click.option("--force", is_flag=True, help="Also undo rows that someone has changed since.")
@speed_flags
def clean(as_json: bool, force: bool, **flags: Any) -> int:
    """Undo what map wrote, but for what another mapped scope needs."""
    with opened(flags) as (migration, scope):
        report = migration.clean(scope, force=force)
    return emit(report, as_json, show.cleaned)


@click.command()
@scope_flags
def count(as_json: bool, **flags: Any) -> int:
    """Count the scope's rows on both sides."""
    with opened(flags) as (migration, scope):
        report = migration.count(scope)
    return emit(report, as_json, show.counted)


@click.command()
@scope_flags
@expect_flag
@click.option("--cover", is_flag=True, help="Pick a few owners that together reach every case.")
@click.option("--set-aside", metavar="FILE.csv", help="List the rows that are set aside there.")
def plan(
    as_json: bool, expect: dict[str, int], cover: bool, set_aside: str | None, **flags: Any
) -> int:
    """Count the rows and the odd cases that map would meet. Writes to no database."""
    with opened(flags) as (migration, scope):
        report = migration.plan(scope, expect=expect, cover=cover, set_aside=set_aside)
    return emit(report, as_json, show.planned)


@click.command()
@scope_flags
def mutate(as_json: bool, **flags: Any) -> int:
    """Break the mapper in one way at a time, and prove that verify notices.

    It works in the database <target>_ac15_scratch, and never writes the target.
    """
    with opened(flags) as (migration, scope):
        report = migration.mutate(scope)
    return emit(report, as_json, show.mutated)


@click.command()
@click.argument("folder")
@sample_flags
@click.option("--unmasked", is_flag=True, help="Save every value as it is.")
@click.option("--routines", metavar="DUMP.sql", help="Take routines and triggers from this file.")
def save(folder: str, as_json: bool, unmasked: bool, routines: str | None, **flags: Any) -> int:
    """Write legacy's side of a sample, masked, into FOLDER. It covers every batch.

    To work from it without legacy: ac15 sandbox up --from FOLDER
    """
    with opened({**flags, "batch": 1}) as (migration, scope):
        report = migration.save(folder, scope, unmasked=unmasked, routines=routines)
    return emit(report, as_json, show.saved)


def _for_batch_2(command: click.Command) -> click.Command:
    def run(**flags: Any) -> Any:
        return command.callback and command.callback(batch=2, **flags)

    flags = [flag for flag in command.params if flag.name != "batch"]
    summary = f"{command.name} --batch 2."
    return click.Command(f"{command.name}2", callback=run, params=flags, help=summary, hidden=True)


_SCOPED = (map_, verify, idem, clean, count)
COMMANDS = (check, explain, ddl, plan, mutate, save, *_SCOPED, *map(_for_batch_2, _SCOPED))
