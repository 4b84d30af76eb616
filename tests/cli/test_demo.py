"""`ac15 demo`, run as a user runs it."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fixture.sandbox.process import free_port


@pytest.fixture
def demo(tmp_path):
    """Starts the demo with its server's folder under tmp_path, and useless AC15_* variables."""
    started = []

    def start(*flags, **variables):
        unused = {"AC15_DB_PORT": str(free_port()), "AC15_MAPPING": "absent.toml"}
        started.append(
            subprocess.Popen(
                [sys.executable, "-m", "fixture.cli", "demo", *flags],
                env=os.environ | unused | {"TMPDIR": str(tmp_path)} | variables,
                cwd=tmp_path,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                # A shell ignores SIGINT for its background jobs, and children inherit that.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.mark.sweep  # `make wheel` runs the demo too
def test_the_demo_passes_fails_on_a_cent_repairs_it_and_leaves_nothing(demo, tmp_path):
    process = demo("--json")
    out, err = process.communicate(timeout=300)
    assert process.returncode == 0, out + err
    steps = json.loads(out)["steps"]
    assert [(step["command"], step["passed"]) for step in steps] == [
        *((command, True) for command in ("ddl", "map", "verify", "idem")),
        *((command, True) for command in ("map2", "verify2", "idem2")),
        ("verify", False),
        *((command, True) for command in ("map --overwrite", "verify", "clean", "clean2")),
        *((command, True) for command in ("follow --final", "seal")),
        ("dual run dual.toml", True),
        ("dual explore dual.toml --seed 1", False),
    ]
    ((example,),) = [finding["examples"] for finding in steps[7]["findings"]]
    assert example["values"] == {"expected": "204527.05", "actual": "204527.04"}
    assert {table["still_needed"] + table["not_ours"] for table in steps[11]["tables"]} == {0}
    assert [(f["table"], f["column"]) for f in steps[-1]["findings"]] == [
        ("t_user_expense", "spend")
    ]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.sweep
def test_the_demo_tells_its_story_in_under_140_lines_as_the_readme_shows(demo):
    out, _ = demo().communicate(timeout=300)
    assert len(out.splitlines()) < 140
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    for shown in re.findall("```text\n(.*?)```", readme, re.DOTALL):
        assert set(shown.splitlines()) - {"…"} <= set(out.splitlines())
    assert (out.count("PASS  "), out.count("FAIL  "), out.count("$ ac15 ")) == (13, 2, 17)


@pytest.mark.sweep
def test_ctrl_c_stops_the_demo_and_its_server(demo, tmp_path):
    process = demo()
    assert any(line == "$ ac15 map\n" for line in process.stdout)
    (pid_file,) = tmp_path.glob("*/mysqld.pid")
    server = int(pid_file.read_text())
    process.send_signal(signal.SIGINT)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, err.split()[0]) == (2, "Interrupted."), err
    with pytest.raises(ProcessLookupError):
        os.kill(server, 0)
    assert list(tmp_path.iterdir()) == []


def test_a_server_that_cannot_be_found_is_named(demo):
    process = demo(AC15_MYSQLD="no/such/mysqld")
    _, err = process.communicate(timeout=60)
    assert (process.returncode, err.count("\n")) == (2, 1)
    assert "AC15_MYSQLD is no/such/mysqld, which is not a program" in err
