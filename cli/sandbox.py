"""ac15 sandbox up and down."""

import json
import shlex
from pathlib import Path

import click

from fixture.db.dialect import Engine
from fixture.errors import printable

from .options import json_flag, target_engine_option

_PASSWORD_FILE_FIELDS = {
    "AC15_DB_PASS": "password_file",
    "AC15_LEGACY_PASS": "legacy_password_file",
}


@click.group()
def sandbox() -> None:
    """Run private servers to try the commands on.

    The legacy database holds generated data, or a sample that `ac15 save` wrote.
    """


@sandbox.command()
@click.option(
    "--from",
    "sample",
    metavar="FOLDER",
    help="Load the sample that `ac15 save` wrote to this folder.",
)
@target_engine_option(None)
@json_flag
def up(sample: str | None, target_engine: Engine | None, as_json: bool) -> None:
    """Start the sandbox, and print the variables to export.

    To start it and set them in this shell:

    \b
    eval "$(ac15 sandbox up)"
    """
    from fixture.sandbox import standing

    server = standing.up(None if sample is None else Path(sample), target_engine)
    if as_json:
        files = {
            _PASSWORD_FILE_FIELDS[variable]: file
            for variable, file in server.password_files.items()
        }
        click.echo(json.dumps({"env": server.env, **files}))
        return
    for name, value in server.env.items():
        if value:
            click.echo(f"export {name}={shlex.quote(value)}")
    for name, file in server.password_files.items():
        click.echo(f'export {name}="$(cat {shlex.quote(file)})"')
    unset = [name for name, value in server.env.items() if not value]
    unset += _PASSWORD_FILE_FIELDS.keys() - server.password_files.keys()
    click.echo(f"unset {' '.join(unset)}")
    data = printable(server.sample) or "generated data"
    click.echo(f"The sandbox is up, with {data}. To stop it: ac15 sandbox down", err=True)


@sandbox.command()
@json_flag
def down(as_json: bool) -> None:
    """Stop the sandbox, and delete its data."""
    from fixture.sandbox import standing

    stopped = standing.down()
    if as_json:
        click.echo(json.dumps({"stopped": stopped}))
    else:
        click.echo("Stopped the sandbox." if stopped else "No sandbox was running.")
