"""ac15 sandbox up and down."""

import json
import shlex

import click

from .options import json_flag


@click.group()
def sandbox() -> None:
    """Run a private MySQL server with generated legacy data."""


@sandbox.command()
@json_flag
def up(as_json: bool) -> None:
    """Start the server, and print the variables to export.

    \b
    eval "$(ac15 sandbox up)"
    """
    from fixture.sandbox import standing

    server = standing.up()
    if as_json:
        click.echo(json.dumps({"env": server.env, "password_file": str(server.password_file)}))
        return
    for name, value in server.env.items():
        click.echo(f"export {name}={shlex.quote(value)}")
    click.echo(f'export AC15_DB_PASS="$(cat {shlex.quote(str(server.password_file))})"')
    click.echo("The sandbox is up, with generated data. To stop it: ac15 sandbox down", err=True)


@sandbox.command()
@json_flag
def down(as_json: bool) -> None:
    """Stop the server, and delete its data."""
    from fixture.sandbox import standing

    stopped = standing.down()
    if as_json:
        click.echo(json.dumps({"stopped": stopped}))
    else:
        click.echo("Stopped the sandbox." if stopped else "No sandbox was running.")
