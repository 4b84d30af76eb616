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

# Params of the built-in mapping that have a flag: --user 7 is short for --param user=7.
_OWNER_PARAMS = {
    "user": "accounts and ledger",
    "root": "share tree",
    "buser": "balance requests",
    "euser": "expenditures",
}

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
mapping_flag = click.option(
    "--mapping",
    metavar="FILE",
    envvar="AC15_MAPPING",
    show_envvar=True,
    help="The mapping file. Default: the built-in AC-15 mapping.",
)


def parse_pairs(
    _: click.Context, flag: click.Parameter, given: tuple[str, ...]
) -> list[tuple[str, str]]:
    """The callback of a repeatable flag of the form NAME=VALUE."""
    pairs = []
    for text in given:
        name, equals_sign, value = text.partition("=")
        if not equals_sign:
            raise click.BadParameter(f"{text!r} is not {flag.metavar}")
        pairs.append((name, value))
    return pairs


def _parse_counts(
    context: click.Context, flag: click.Parameter, given: tuple[str, ...]
) -> dict[str, int]:
    parse_count = click.IntRange(0)
    pairs = parse_pairs(context, flag, given)
    return {table: parse_count(count, flag, context) for table, count in pairs}


expect_flag = click.option(
    "--expect",
    metavar="TABLE=N",
    multiple=True,
    callback=_parse_counts,
    help="Fail, before any write, unless N rows are selected for the table. Repeatable.",
)


max_prune_flag = click.option(
    "--max-prune",
    type=click.IntRange(0),
    metavar="N",
    help="Allow up to N rows to be pruned, in place of the usual limit.",
)
evidence_flag = click.option(
    "--evidence",
    metavar="FOLDER",
    help="Write the verdict and its digests into this new folder, for an auditor.",
)
switch_flag = click.option(
    "--param",
    metavar="NAME=VALUE",
    multiple=True,
    callback=parse_pairs,
    help="Set a true/false param of the mapping, which turns sections on or off.",
)


def combine_flags(*flags: Callable[[F], F]) -> Callable[[F], F]:
    """Combines flags into one decorator. The help lists them in this order."""

    def decorate(command: F) -> F:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


sample_flags = combine_flags(
    mapping_flag,
    click.option(
        "--param",
        metavar="NAME=VALUE",
        multiple=True,
        callback=parse_pairs,
        help="Set one of the mapping's [params], which pick the sample. Repeat it for a list.",
    ),
    click.option("--all", "all_rows", is_flag=True, help="Work on every row, not on a sample."),
    *(
        click.option(
            f"--{param}",
            metavar="ID",
            multiple=True,
            help=f"Built-in mapping: sample this user's {what}.",
        )
        for param, what in _OWNER_PARAMS.items()
    ),
    click.option(
        "--dict",
        metavar="BOOL",
        multiple=True,
        help="Built-in mapping: false leaves out the dictionary of expenditure kinds.",
    ),
    json_flag,
)
scope_flags = combine_flags(
    click.option(
        "--batch",
        type=click.IntRange(1),
        metavar="N",
        default=1,
        help="Which batch of the mapping's tables. Default: 1.",
    ),
    sample_flags,
)
speed_flags = combine_flags(
    click.option(
        "--jobs",
        type=click.IntRange(1, 256),
        metavar="N",
        help="How many processes work at once. Default: one per core, up to 16.",
    ),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run the work on the Dask cluster with this scheduler.",
    ),
    click.option(
        "--max-rows-per-second",
        type=click.IntRange(1),
        metavar="N",
        help="Limit the speed, to spare a live server.",
    ),
)
writing_speed_flags = combine_flags(
    speed_flags,
    click.option(
        "--replica",
        metavar="HOST[:PORT]",
        multiple=True,
        help="A replica of the target, for --max-replica-lag. Repeatable.",
    ),
    click.option(
        "--max-replica-lag",
        type=click.FloatRange(0),
        metavar="SECONDS",
        help="Hold writes back while a replica is further behind than this.",
    ),
)


@contextmanager
def open_migration(flags: dict[str, Any]) -> Iterator[tuple["Migration", "Scope"]]:
    """Yields the migration and the scope that the flags ask for.

    The progress bar, and any connection to a Dask cluster, last as long as the block.
    """
    from fixture import Execution, Migration, Scope

    params: dict[str, list[str]] = {}
    for param, value in flags["param"]:
        params.setdefault(param, []).append(value)
    for param in (*_OWNER_PARAMS, "dict"):
        for value in flags.get(param, ()):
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
            flags.get("replica", ()),
            flags.get("max_replica_lag"),
        )
        scope = Scope(flags["batch"], params, flags["all_rows"])
        yield Migration(flags["mapping"], execution=execution), scope


def target_engine_option(default: str | None, **more: Any) -> Callable[[F], F]:
    return click.option(
        "--target-engine",
        type=click.Choice(["mysql", "postgresql"], case_sensitive=False),
        default=default,
        show_default=True,
        help="The target's server. With mysql, it may be MariaDB.",
        **more,
    )
