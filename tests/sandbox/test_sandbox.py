"""Sandbox servers are private, and leave nothing behind."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from sqlalchemy import URL, NullPool, create_engine
from sqlalchemy.exc import OperationalError

from fixture.cli.sandbox import sandbox
from fixture.errors import Ac15Error
from fixture.sandbox.install import build_once
from fixture.sandbox.mysql import mysql_server
from fixture.sandbox.postgres import postgres_server

pytestmark = pytest.mark.long


def run(url, *statements):
    with create_engine(url, poolclass=NullPool).begin() as connection:
        for statement in statements:
            result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def is_gone(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


def test_mysql_is_private_keeps_commits_through_a_kill_and_leaves_nothing():
    with mysql_server(options=["--max-allowed-packet=32768"]) as server:
        settings = "SELECT @@bind_address, @@socket, @@max_allowed_packet"
        assert run(server.url(), settings) == [("127.0.0.1", "", 32768)]
        assert server.folder.stat().st_mode & 0o777 == 0o700
        assert server.endpoint.password not in repr(server)
        with pytest.raises(OperationalError, match="Access denied"):
            run(server.url().set(password=""), "SELECT 1")

        run(server.url(), "CREATE DATABASE d", "CREATE TABLE d.t (n int)", "INSERT d.t VALUES (7)")
        killed = server.pid
        server.kill()
        assert is_gone(killed)
        server.start()
        assert run(server.url("d"), "SELECT n FROM t") == [(7,)]
        pid = server.pid
    assert is_gone(pid)
    assert not server.folder.exists()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_to_the_owner_ends_the_server_and_its_folder(name):
    script = """
import signal, sys
from fixture.sandbox.mysql import mysql_server
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
with mysql_server() as server:
    print(server.pid, server.folder, flush=True)
    signal.pause()
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as owner:
        pid, folder = owner.stdout.readline().strip().split(" ", 1)
        owner.send_signal(signal.Signals[name])
        assert owner.wait() == -signal.Signals[name]
        if name == "SIGKILL":
            owner.stderr.read()  # Ends when the keeper does.
        assert not Path(folder).exists()
        assert is_gone(pid)


def test_a_server_that_cannot_start_says_why():
    with pytest.raises(Ac15Error, match="no-such-flag"), mysql_server(options=["--no-such-flag"]):
        pass


@pytest.mark.parametrize(
    ("program", "message"),
    [("/no/such/mysqld", "is not a program"), ("true", "is not a MySQL or MariaDB server")],
)
def test_a_wrong_ac15_mysqld_is_named(monkeypatch, program, message):
    monkeypatch.setenv("AC15_MYSQLD", program)
    with pytest.raises(Ac15Error, match=message), mysql_server():
        pass


def test_a_failed_download_names_the_way_out(tmp_path):
    script = "from fixture.sandbox.mysql import mysql_server; mysql_server('8.4').__enter__()"
    with socket.socket() as dead_proxy:
        dead_proxy.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{dead_proxy.getsockname()[1]}"
        env = {"HOME": str(tmp_path), "HTTPS_PROXY": proxy}
        result = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True)
    assert b"Ac15Error: Could not download mysql-server 8.4" in result.stderr
    assert b"set AC15_MYSQLD" in result.stderr


def test_an_interrupted_install_is_redone_once_however_many_ask(tmp_path):
    builds = []

    def build(folder):
        builds.append(folder)
        folder.mkdir()

    (tmp_path / "server").mkdir()
    (tmp_path / "server/half").touch()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(build_once, [tmp_path / "server"] * 8, [build] * 8))
    assert len(builds) == 1
    assert not (tmp_path / "server/half").exists()


def test_postgres_has_a_password_utf8_and_icu():
    with postgres_server() as server:
        sql = """SELECT current_setting('server_encoding'), 'a' < 'B' COLLATE "und-x-icu" """
        assert run(server.url(), sql) == [("UTF8", True)]
        with pytest.raises(OperationalError, match="password authentication failed"):
            run(server.url().set(password="wrong"), "SELECT 1")
        [(data,)] = run(server.url(), "SHOW data_directory")
        pid = Path(data, "postmaster.pid").read_text().split()[0]
    assert is_gone(pid)
    assert not Path(data).parent.exists()


@pytest.fixture
def ac15_sandbox(tmp_path, monkeypatch):
    def invoke(*arguments):
        result = CliRunner().invoke(sandbox, arguments, catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "it's here"))
    yield invoke
    invoke("down")


def test_up_prints_exports_without_the_password_and_down_stops_it(ac15_sandbox):
    exports = ac15_sandbox("up")
    assert ac15_sandbox("up") == exports
    show = 'eval "$1"; echo $AC15_DB_USER $AC15_DB_PASS $AC15_DB_HOST $AC15_DB_PORT'
    shown = subprocess.check_output(["sh", "-c", show, "sh", exports], text=True)
    user, password, host, port = shown.split()
    url = URL.create("mysql+pymysql", user, password, host, int(port), "finance_bk")
    assert run(url, "SELECT COUNT(*) FROM t_user_expense_log") == [(90_007,)]

    document = ac15_sandbox("up", "--json")
    assert password not in exports + document
    password_file = Path(json.loads(document)["password_file"])
    assert password_file.stat().st_mode & 0o777 == 0o600
    pid = password_file.with_name("pid").read_text().strip()

    assert json.loads(ac15_sandbox("down", "--json")) == {"stopped": True}
    assert not password_file.parent.exists()
    os.waitpid(int(pid), 0)


def test_down_spares_a_process_that_took_over_a_stale_pid(ac15_sandbox, tmp_path):
    stale = tmp_path / "it's here/ac15/sandbox"
    stale.mkdir(parents=True)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        (stale / "pid").write_text(str(bystander.pid))
        assert ac15_sandbox("down") == "No sandbox was running.\n"
    assert bystander.returncode == 0
    assert not stale.exists()
