"""The `ac15` command, and the one place that turns an exception into a message and a status."""

import json
import sys
import traceback

import click

from fixture.errors import Ac15Error, printable

from . import migrate
from .backfill import backfill
from .cutover import retire, seal, unseal
from .demo import demo
from .dual import dual
from .follow import follow
from .init import init
from .interrupts import discard_closed_output, signals_as_interrupts
from .sandbox import sandbox
from .status import status

COULD_NOT_RUN = 2


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="ac15")
def ac15() -> None:
    """Move money from MySQL to MySQL or PostgreSQL, and prove it right to the cent.

    "Legacy" is the old database, which is only read. "The target" is the new one. A mapping file
    says how each column gets from one to the other. Most commands work on a sample of the rows,
    unless you pass --all.

    \b
    Try it:                   ac15 demo
    Migrate your data:        ac15 init, check, plan, map, verify
    Compare old and new code: ac15 save, then ac15 dual check, run, explore
    Follow a live legacy:     ac15 follow, ac15 status, then ac15 follow --final
    End the migration:        ac15 seal, and later ac15 retire
    map2, verify2, idem2, clean2 and count2 mean --batch 2.

    \b
    Target server  AC15_DB_HOST, _PORT, _USER, _PASS, _TLS, _SSL_CA
    Legacy server  AC15_LEGACY_HOST, _PORT, _USER, _PASS, _TLS, _SSL_CA (default: the same)
    Databases      AC15_TARGET_DB, AC15_LEGACY_DB (default: from the mapping file)
    Exit status    0 passed; 1 the data failed; 2 could not run or could not check
    """


for command in (
    *migrate.COMMANDS,
    backfill,
    demo,
    dual,
    follow,
    init,
    retire,
    sandbox,
    seal,
    status,
    unseal,
):
    ac15.add_command(command)


def _print_notes(error: BaseException | None) -> str:
    """Prints what `add_note` added to an error, and returns it as more lines for the JSON."""
    notes = getattr(error, "__notes__", ())
    for note in notes:
        click.echo(printable(note), err=True)
    return "".join(f"\n{note}" for note in notes)


def main(arguments: list[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except BrokenPipeError:  # the pipe closed while we were printing an error
        discard_closed_output()
        return COULD_NOT_RUN


def _run(arguments: list[str]) -> int:
    try:
        with signals_as_interrupts():
            return int(ac15.main(arguments, "ac15", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        message = error.format_message() + _print_notes(error)
    except Ac15Error as error:
        click.echo("\n".join(map(printable, error.lines())), err=True)
        message = str(error) + _print_notes(error)
    except click.Abort as error:
        message = "Interrupted."
        if arguments[0].startswith(("map", "clean")):
            message += " No chunk is left half done. Run the same command to finish the job."
        if arguments[0] == "follow" and "--final" not in arguments:
            message += " The same command goes on from here. For a verdict, run follow --final."
        click.echo(message, err=True)
        message += _print_notes(error.__cause__)
    except BaseException as error:  # a bug must look neither like a pass nor like bad data
        # On a closed pipe click exits with 1, which here would mean that the data failed.
        if isinstance(error, SystemExit | BrokenPipeError) and discard_closed_output():
            return COULD_NOT_RUN
        traceback.print_exc()
        message = repr(error)
    if "--json" in arguments:
        click.echo(json.dumps({"passed": False, "error": message}))
    return COULD_NOT_RUN
