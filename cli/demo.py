"""ac15 demo."""

import json
import shutil
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.resources import files
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from . import show, show_dual
from .ending import sealed
from .follow import finished
from .options import json_flag
from .terminal import line

_SHOWN_WHOLE = 3  # of the steps. The later ones show only their verdict, unless they fail.
_RIGHT, _WRONG = "balance=amount, spend=-amount", "balance=amount"


@click.command()
@json_flag
def demo(as_json: bool) -> int:
    """Run the whole AC-15 migration and a dual run, on private servers with generated data."""
    from fixture import Ac15Error, Migration, Scope, Settings
    from fixture.dual import DualRun
    from fixture.migration import has_follow_extra
    from fixture.sandbox.mysql import BINARY_LOG, mysql_server
    from fixture.sandbox.sample import damage_one_cent, fill_legacy

    steps, is_guarded = [], False

    def say(text: str, color: str = "cyan") -> None:
        if not as_json:
            line(text, color)

    def step(command: str, report: Any, shown: Callable[[Any], None], passes: bool = True) -> None:
        steps.append(
            {"command": command, "as_expected": report.passed == passes, **report.as_dict()}
        )
        if as_json:
            return
        say(f"$ ac15 {command}")
        if not report.passed or len(steps) <= _SHOWN_WHOLE:
            shown(report)
            line()
            return
        with redirect_stdout(StringIO()) as printed:
            shown(report)
        line(f"…  {printed.getvalue().splitlines()[-1]}", "green")

    say("Starting a private server, and filling it with a generated legacy database.")
    with mysql_server(options=BINARY_LOG) as server:
        fill_legacy(server.endpoint)
        migration = Migration(settings=Settings(server.endpoint, server.endpoint))
        step("ddl", migration.ddl(), show.ddl)
        for suffix, scope in (("", Scope(1)), ("2", Scope(2))):
            step(f"map{suffix}", migration.map(scope), show.mapped)
            step(f"verify{suffix}", migration.verify(scope), show.verified)
            step(f"idem{suffix}", migration.idem(scope), show.idem)
        say("")
        say(f"Now one cent goes wrong: {damage_one_cent(server.endpoint)}")
        step("verify", migration.verify(), show.verified, passes=False)
        step("map --overwrite", migration.map(overwrite=True), show.mapped)
        step("verify", migration.verify(), show.verified)
        step("clean", migration.clean(Scope(1)), show.cleaned)
        step("clean2", migration.clean(Scope(2)), show.cleaned)
        say("")
        say("Now every row, and the cut-over.")
        if has_follow_extra():
            step("follow --final", migration.follow_final(), finished)
        else:  # `seal` then makes the verdict
            for suffix, scope in (("", Scope(1, all=True)), ("2", Scope(2, all=True))):
                step(f"map{suffix} --all", migration.map(scope), show.mapped)
        step("seal", migration.seal(), sealed)
        say("$ ac15 clean --all --force")
        try:
            migration.clean(Scope(all=True), force=True)
        except Ac15Error as refusal:
            say(str(refusal), "red")
            is_guarded = True
    say("")
    say("Now the code: eight generated procedures against a new service, on a saved sample.")
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(Path(str(files("fixture.ddl"))) / "dual", Path(scratch, "dual"))
        with DualRun(folder / "dual.toml") as dual:
            step("dual run dual.toml", dual.run(), show_dual.ran)
            say("")
            say("Now a bug is planted in the service: a refund forgets to lower `spend`.")
            service = folder / "service.py"
            service.write_bytes(service.read_bytes().replace(_RIGHT.encode(), _WRONG.encode()))
            dual.restart()
            step("dual explore dual.toml --seed 1", dual.explore(1), show_dual.ran, passes=False)
    passed = is_guarded and all(each["as_expected"] for each in steps)
    if as_json:
        click.echo(json.dumps({"passed": passed, "steps": steps}, indent=2))
    say("")
    say(
        "The servers are stopped. "
        + (
            "To try the commands yourself: ac15 sandbox up"
            if passed
            else "A step did not end as it should."
        )
    )
    return 0 if passed else 1
