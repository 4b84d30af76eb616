"""The manual's examples run, and it leaves out no command, flag or rule."""

import re
import shlex
import subprocess
import sys
import tomllib
from typing import get_args

import click
import pytest
from manual_pages import ROOT, run_as_shown

from fixture.cli.main import ac15
from fixture.mapping.declarations import Rule

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]
}
MANUAL = "\n".join(PAGES.values())


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", PAGES[ROOT / page], re.DOTALL)[1]


def test_the_mapping_example_maps_and_verifies(site):
    site.use_mapping(block("docs/mapping.md", "toml"))
    site.passes("map")
    assert "40 rows match in every mapped column" in site.passes("verify").out


def test_the_whole_database_example_runs(site):
    for command in re.findall(r"^\$ ac15 (.+)", block("docs/whole-databases.md", "console"), re.M):
        outcome = site.passes(*shlex.split(command))
    assert "736 rows match in every mapped column" in outcome.out


@pytest.mark.long
def test_the_whole_database_example_shows_the_sandbox_s_output(blank):
    site = blank.with_sample(ledger_rows=90_007)
    run_as_shown(site, block("docs/whole-databases.md", "console"))


def test_the_readme_s_picture_is_small():
    (picture,) = re.findall(r"!\[.*\]\((.+)\)", PAGES[ROOT / "README.md"])
    assert (ROOT / picture).stat().st_size < 60_000


def test_the_pytest_example_passes_and_cleans_up(site):
    (site.folder / "test_example.py").write_text(block("docs/python.md", "python"))
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "test_example.py"]
    assert "1 passed" in subprocess.run(command, capture_output=True, text=True).stdout
    assert site.target.contents() == {}


def test_the_readme_shows_real_output(site):
    site.passes("map")
    site.target("UPDATE t_user_expense SET balance = balance - 0.01")
    shown = set(block("README.md", "text").splitlines()[1:]) - {"…"}
    assert shown <= set(site.run("verify").out.splitlines())


def test_the_sink_example_runs():
    subprocess.run([sys.executable, "-c", block("docs/sink.md", "python")], check=True)


def commands(group):
    for command in group.commands.values():
        yield command
        if isinstance(command, click.Group):
            yield from commands(command)


def test_every_command_flag_and_rule_is_documented():
    flags = (
        flag for command in commands(ac15) for option in command.params for flag in option.opts
    )
    words = {command.name for command in commands(ac15)} | {
        flag for flag in flags if flag[0] == "-"
    }
    words |= {get_args(rule.model_fields["rule"].annotation)[0] for rule in get_args(Rule)}
    assert [word for word in words if not re.search(rf"[` ]{word}\b", MANUAL)] == []


def test_the_layers_are_shown_as_they_are_enforced():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    page = PAGES[ROOT / "docs/architecture.md"].partition("## Layers")[2].partition("\n## ")[0]
    shown = [re.sub(r"[`\\]", "", row) for row in re.findall(r"^\| (`.*?`) \| ", page, re.M)]
    assert shown == [re.sub("[()]", "", layer) for layer in contracts["contracts"][0]["layers"]]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page.resolve()], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [
        (page.parent / (path or page.name), anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", PAGES[page])
    ]
    assert links and [path for path, _ in links if not path.exists()] == []
    assert [anchor for path, anchor in links if anchor and anchor not in anchors(path)] == []


def test_help_loads_no_database_library():
    probe = "import sys; from fixture.cli.main import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout
    assert "verify" in loaded
    assert not {"sqlalchemy", "pymysql", "pydantic", "sqlglot", "rich"} & set(loaded.split())
