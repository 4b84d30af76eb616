"""Signals, closed pipes, and libraries that write to the terminal."""

import os
import subprocess
import sys

import pytest
from small_tables import one_table

AC15 = [sys.executable, "-m", "fixture.cli"]


def test_sigterm_ends_a_command_as_ctrl_c_does(blank):
    one_table(blank, "id INT PRIMARY KEY", rows="(1)")
    blank.legacy("LOCK TABLES t WRITE")
    waiting = "SELECT 1 FROM information_schema.processlist WHERE state LIKE 'Waiting for table%'"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*AC15, "map", "--all", "--json"], text=True, **pipes) as process:
        while process.poll() is None and not blank.target(f"DO SLEEP(0.05); {waiting}"):
            pass
        process.terminate()
        out, err = process.communicate(timeout=60)
    assert (process.returncode, err.split()[0]) == (2, "Interrupted.")
    assert out.startswith('{"passed": false, "error": "Interrupted.')


@pytest.mark.parametrize(
    ("arguments", "closed", "other"),
    [(["--help"], "stdout", "stderr"), (["no-such-command"], "stderr", "stdout")],
)
def test_a_closed_pipe_ends_a_command_quietly_with_status_2(arguments, closed, other):
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*AC15, *arguments], **{closed: writing, other: subprocess.PIPE})
    os.close(writing)
    assert (ran.returncode, getattr(ran, other)) == (2, b"")


def test_sqlglot_does_not_call_a_valid_json_path_invalid(caplog):
    from sqlglot import parse_one

    parse_one("SELECT names->>'$[last]' FROM t", "mysql")
    assert caplog.messages == []
