"""The flags that several commands share."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from .terminal import progress_bar

if TYPE_CHECKING:
    from fixture import Migration, Scope

F = TypeVar("F", bound=Callable[..., Any])

_SHORTHANDS = {
    "user": "whose accounts and ledger to take",
    "root": "whose share tree to take",
    "buser": "whose balance requests to take",
    "euser": "whose expenditures to take",
}

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
mapping_flag = click.option(
    "--mapping",
    metavar="FILE",
    envvar="AC15_MAPPING",
    show_envvar=True,
    help="The mapping file. Default: the built-in AC-15 mapping.",
)


def pairs(_: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> list[tuple[str, str]]:
    if malformed := [each for each in given if "=" not in each]:
        raise click.BadParameter(f"{malformed[0]!r} is not {flag.metavar}")
    return [(each.partition("=")[0], each.partition("=")[2]) for each in given]


def _counts(
    context: click.Context, flag: click.Parameter, given: tuple[str, ...]
) -> dict[str, int]:
    number = click.IntRange(0)
    return {table: number(rows, flag, context) for table, rows in pairs(context, flag, given)}


expect_flag = click.option(
    "--expect",
    metavar="TABLE=N",
    multiple=True,
    callback=_counts,
    help="Fail, before any write, unless the table has N rows in scope. Repeatable.",
)


max_prune_flag = click.option(
    "--max-prune", type=click.IntRange(0), metavar="N", help="Prune up to N rows, and refuse more."
)
evidence_flag = click.option(
    "--evidence", metavar="FOLDER", help="Write what an auditor asks for into this new folder."
)
switch_flag = click.option(
    "--param",
    metavar="NAME=VALUE",
    multiple=True,
    callback=pairs,
    help="Set a switch of the mapping.",
)


def together(*flags: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


sample_flags = together(
    mapping_flag,
    click.option(
        "--param",
        metavar="NAME=VALUE",
        multiple=True,
        callback=pairs,
        help="Set a param of the mapping. Repeat it for a list.",
    ),
    click.option("--all", "all_rows", is_flag=True, help="Every row, not a sample."),
    *(
        click.option(f"--{param}", metavar="ID", multiple=True, help=f"AC-15: {meaning}.")
        for param, meaning in _SHORTHANDS.items()
    ),
    click.option(
        "--dict", metavar="BOOL", multiple=True, help="AC-15: false leaves out the kinds."
    ),
    json_flag,
)
scope_flags = together(
    click.option("--batch", type=click.IntRange(1), metavar="N", default=1, help="Default: 1."),
    sample_flags,
)
speed_flags = together(
    click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Default: the cores."),
    click.option("--scheduler", metavar="ADDRESS", help="Send the chunks to a Dask cluster."),
    click.option("--max-rows-per-second", type=click.IntRange(1), metavar="N", help="Go slower."),
)


@contextmanager
def opened(flags: dict[str, Any]) -> Iterator[tuple["Migration", "Scope"]]:
    from fixture import Execution, Migration, Scope

    params: dict[str, list[str]] = {}
    shorthands = [
        (param, value) for param in (*_SHORTHANDS, "dict") for value in flags.get(param, ())
    ]
    for param, value in flags["param"] + shorthands:
        params.setdefault(param, []).append(value)
    with ExitStack() as stack:
        jobs, executor = flags.get("jobs"), None
        if address := flags.get("scheduler"):
            from .cluster import dask_cluster

            executor, threads = stack.enter_context(dask_cluster(address))
            jobs = jobs or threads
        execution = Execution(
            jobs or min(os.cpu_count() or 1, 16),
            executor,
            flags.get("max_rows_per_second"),
            stack.enter_context(progress_bar()),
        )
        scope = Scope(flags["batch"], params, flags["all_rows"])
        yield Migration(flags["mapping"], execution=execution), scope
