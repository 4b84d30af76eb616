"""A side that gives no answer ends the run with a message, and nothing is left running."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from bank import ANY_SQL, owner
from planted_bugs import restart_service
from waiting import wait_until

from fixture import Ac15Error
from fixture.dual import DualRun

SERVICE = """
import os, pathlib, subprocess, sys, threading, time
from http.server import BaseHTTPRequestHandler, HTTPServer

from new import run_all

exec(pathlib.Path("at_start.py").read_text())
subprocess.Popen(["sleep", "600"], process_group=0)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/die":
            sys.stderr.write("out of luck at " + os.environ["AC15_DUAL_URL"])
            os._exit(3)
        if self.path == "/hang":
            pathlib.Path("hanging").touch()
            time.sleep(600)
        self.send_response(200)
        if self.path == "/short":
            self.send_header("Content-Length", "40")
        self.end_headers()


HTTPServer(("127.0.0.1", int(os.environ["AC15_DUAL_PORT"])), Handler).serve_forever()
"""
FILE = f"""service = "python service.py"
[operations.get]
old.sql = "DO 0"
new.http = "GET /:path"
inputs.path.choice = ["hang"]
[operations.command]
old.sql = "DO 0"
new.command = "sleep 600"
[operations.any]{ANY_SQL}
[[scenarios]]
name = "hang"
steps = [{{ do = "get", with.path = "hang", expect = "ok" }}]
"""


def running_under(folder):
    pids = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if process.name != str(os.getpid()) and (process / "cwd").readlink().is_relative_to(
                folder
            ):
                pids.append(process.name)
    return pids


@pytest.fixture
def faulty(bank_file, tmp_path, monkeypatch):
    """Writes the dual-run file. Afterwards, checks that the run left no process or file behind."""

    def write(top):
        file = bank_file(top + FILE)
        file.with_name("service.py").write_text(SERVICE)
        file.with_name("at_start.py").write_text("")
        return file

    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr("tempfile.tempdir", None)
    yield write
    wait_until(lambda: not running_under(tmp_path) and not any((tmp_path / "tmp").iterdir()))


@pytest.mark.long
def test_each_fault_is_named_and_the_next_scenario_runs(faulty):
    file = faulty("timeout = 1\nstart_timeout = 3\n")
    fine = {"do": "get", "with": {"path": "fine"}, "expect": "ok"}

    def fails(do, **inputs):
        with pytest.raises(Ac15Error) as raised:
            dual.play([fine, {"do": do, "with": inputs, "expect": "ok"}])
        return str(raised.value).removeprefix(f"'the steps', step 2 ({do}), ")

    late = " did not answer within 1 s. If it is slow, raise `timeout`."
    with DualRun(file) as dual:
        assert re.fullmatch(
            r"the new side: the service ended with status 3\. Its last output: .*"
            r"out of luck at mysql\+pymysql://root:\*\*\*@127\.0\.0\.1:\d+/yuansiwei_2026.*",
            fails("get", path="die"),
        )
        assert fails("get", path="hang") == f"the new side: the service{late}"
        assert "gave no answer: it was cut short" in fails("get", path="short")
        assert fails("command") == f"the new side: the command sleep{late}"
        assert fails("any", old="DO SLEEP(600)", new="") == f"the old side: its SQL{late}"
        stuck = (
            f"START TRANSACTION; UPDATE wallet SET debt = 0 WHERE owner = {owner(1)}; DO SLEEP(600)"
        )
        assert fails("any", old="", new=stuck).endswith(f"Python functions{late}")
        assert dual.play(
            [
                {
                    "do": "any",
                    "with": {
                        "old": "UPDATE account SET debt = 1",
                        "new": "UPDATE wallet SET debt = 1",
                    },
                    "expect": "ok",
                }
            ]
        ).passed
        for code, message in {
            "sys.exit('no config')": "it ended with status 1. Its last output: no config",
            "time.sleep(600)": "listen on 127.0.0.1, port AC15_DUAL_PORT, within 3 s.",
        }.items():
            file.with_name("at_start.py").write_text(code)
            restart_service(dual)
            assert message in fails("get", path="fine")
        assert len(running_under(file.parent.parent)) >= 2


@pytest.mark.long
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_ended_leaves_no_process_and_no_old_junit_verdict(faulty, how):
    file = faulty("timeout = 600\n")
    file.with_name("page.html").write_text("PASS")
    file.with_name("junit.xml").write_text("PASS")
    reports = "--html", "page.html", "--junit", "junit.xml"
    with subprocess.Popen(
        [sys.executable, "-m", "fixture.cli", "dual", "run", file, *reports],
        cwd=file.parent,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(file.with_name("hanging").exists)
        assert len(running_under(file.parent.parent)) >= 6
        process.send_signal(how)
        _, err = process.communicate(timeout=60)
    kept = "page.html was left as it was: it is from an earlier run, not this one."
    assert (process.returncode, err.strip()) == (
        (2, f"Interrupted.\n{kept}") if how == signal.SIGINT else (-9, "")
    )
    assert file.with_name("page.html").read_text() == "PASS"
    assert '<error message="NOT CHECKED.' in file.with_name("junit.xml").read_text()
