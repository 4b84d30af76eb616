"""ac15 demo."""

import json
import shutil
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from importlib.resources import files
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from fixture.db.dialect import Engine

from . import show, show_dual
from .cutover import show_seal_report
from .follow import show_final_report
from .options import json_flag, target_engine_option
from .terminal import print_line

_COMMANDS_SHOWN_IN_FULL = 3  # a later command shows only its last line, unless it fails
_RIGHT_CODE, _WRONG_CODE = b"balance=amount, spend=-amount", b"balance=amount"


class _Narrator:
    """Prints the demo as it goes, unless it is for --json, and keeps every command's report."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self.steps: list[dict[str, Any]] = []

    def say(self, text: str, color: str = "cyan") -> None:
        if not self._as_json:
            print_line(text, color)

    def new_paragraph(self, text: str) -> None:
        self.say("")
        self.say(text)

    def ran(
        self, command: str, report: Any, print_text: Callable[[Any], None], should_pass: bool = True
    ) -> None:
        as_expected = report.passed == should_pass
        self.steps.append({"command": command, "as_expected": as_expected, **report.as_dict()})
        if self._as_json:
            return
        self.say(f"$ ac15 {command}")
        if not report.passed or len(self.steps) <= _COMMANDS_SHOWN_IN_FULL:
            print_text(report)
            print_line()
            return
        with redirect_stdout(StringIO()) as printed:
            print_text(report)
        print_line(f"…  {printed.getvalue().splitlines()[-1]}", "green")


@click.command()
@target_engine_option("mysql")
@json_flag
def demo(target_engine: Engine, as_json: bool) -> int:
    """Show a whole migration and a dual run, on generated data.

    It uses the built-in AC-15 mapping and starts private servers. None of your databases is used.
    """
    narrator = _Narrator(as_json)
    seal_held = _demo_migration(narrator, target_engine)
    _demo_dual_run(narrator, target_engine)
    passed = seal_held and all(step["as_expected"] for step in narrator.steps)
    if as_json:
        click.echo(json.dumps({"passed": passed, "steps": narrator.steps}, indent=2))
    if passed:
        last_words = "To try the commands yourself: ac15 sandbox up"
        if target_engine != "mysql":
            last_words += f" --target-engine {target_engine}"
    else:
        last_words = "A step did not end as it should."
    narrator.new_paragraph(f"The servers are stopped. {last_words}")
    return 0 if passed else 1


def _demo_migration(narrator: _Narrator, engine: Engine) -> bool:
    """Returns whether the sealed target refused a `clean` at the end, as it must."""
    from fixture import Ac15Error, Migration, Scope, Settings
    from fixture.mapping.file import BUILTIN, MappingFile
    from fixture.migration import has_follow_extra
    from fixture.sandbox.mysql import BINARY_LOG, mysql_server
    from fixture.sandbox.postgres import postgres_server
    from fixture.sandbox.sample import damage_one_cent, fill_legacy

    batches = (("", 1), ("2", 2))  # each with the suffix of its commands, as in map2
    narrator.say("Starting a private server, and filling it with a generated legacy database.")
    with (
        mysql_server(options=BINARY_LOG) as legacy,
        nullcontext(legacy) if engine == "mysql" else postgres_server() as target,
    ):
        fill_legacy(legacy.endpoint)
        settings = Settings(target.endpoint, legacy.endpoint, target_engine=engine)
        migration = Migration(settings=settings)
        narrator.ran("ddl", migration.ddl(), show.ddl_report)
        for suffix, batch in batches:
            narrator.ran(f"map{suffix}", migration.map(Scope(batch)), show.map_report)
            narrator.ran(f"verify{suffix}", migration.verify(Scope(batch)), show.verify_report)
            narrator.ran(f"idem{suffix}", migration.idem(Scope(batch)), show.idem_report)

        damage = damage_one_cent(MappingFile.read(BUILTIN).access(settings))
        narrator.new_paragraph(f"Now one cent goes wrong: {damage}")
        narrator.ran("verify", migration.verify(), show.verify_report, should_pass=False)
        narrator.ran("map --overwrite", migration.map(overwrite=True), show.map_report)
        narrator.ran("verify", migration.verify(), show.verify_report)
        for suffix, batch in batches:
            narrator.ran(f"clean{suffix}", migration.clean(Scope(batch)), show.clean_report)

        narrator.new_paragraph("Now every row, and the cut-over.")
        if has_follow_extra():
            narrator.ran("follow --final", migration.follow_final(), show_final_report)
        else:  # `seal` then makes the verdict itself
            for suffix, batch in batches:
                report = migration.map(Scope(batch, all=True))
                narrator.ran(f"map{suffix} --all", report, show.map_report)
        narrator.ran("seal", migration.seal(), show_seal_report)
        narrator.say("$ ac15 clean --all --force")
        try:
            migration.clean(Scope(all=True), force=True)
        except Ac15Error as refusal:
            narrator.say(str(refusal), "red")
            return True
        return False


def _demo_dual_run(narrator: _Narrator, engine: Engine) -> None:
    from fixture.dual import DualRun
    from fixture.saved.folder import Folder, write_manifest_and_schema

    narrator.new_paragraph(
        "Now the code: eleven generated procedures against a new service, on a saved sample."
    )
    with TemporaryDirectory() as scratch:
        folder = shutil.copytree(Path(str(files("fixture.ddl"))) / "dual", Path(scratch, "dual"))
        if engine != "mysql":  # the sample was saved with MySQL as its target
            saved = Folder.read(folder / "sample")
            write_manifest_and_schema(saved.path, saved.manifest.for_target(engine), saved.schema)
        with DualRun(folder / "dual.toml") as dual:
            narrator.ran("dual run dual.toml", dual.run(), show_dual.print_run_report)
            narrator.new_paragraph(
                "Now a bug is planted in the service: a refund forgets to lower `spend`."
            )
            service = folder / "service.py"
            service.write_bytes(service.read_bytes().replace(_RIGHT_CODE, _WRONG_CODE))
            dual.restart()
            command = "dual explore dual.toml --seed 1"
            narrator.ran(command, dual.explore(1), show_dual.print_run_report, should_pass=False)
