"""A PostgreSQL session: its settings, its transactions, and what it refuses to connect to."""

import socket
import struct
import threading
from contextlib import contextmanager, suppress

import pytest
from postgres_sites import ACCOUNT, PASSWORD, connect
from sites import TARGET
from small_tables import cannot_run, edit_mapping, fails, migrates, one_table
from statement_hooks import around_statements
from waiting import wait_until

from fixture import Ac15Error, Settings
from fixture.db.postgres.session import PostgresSession
from fixture.db.session import ServerError
from fixture.db.settings import Endpoint

pytestmark = pytest.mark.engines

COLUMNS, ALL = "id int PRIMARY KEY, v int", "--all"


@pytest.fixture
def plain(pg):
    one_table(pg, COLUMNS, rows="(1, 10), (2, 20)")
    return pg


def session(site, **options):
    return PostgresSession(Settings.from_env().target, TARGET, ("public",), **options)


def test_postgresql_has_its_own_defaults_and_lends_legacy_none():
    env = {"AC15_DB_HOST": "new", "AC15_DB_PASS": "secret", "AC15_DB_TLS": "preferred"}
    settings = Settings.from_env(env, "postgresql")
    assert settings.target == Endpoint("new", 5432, "postgres", "secret", tls="preferred")
    assert settings.legacy == Endpoint()


def test_no_variable_of_libpq_leads_elsewhere_or_changes_a_value(pg, monkeypatch):
    one_table(pg, "id datetime PRIMARY KEY", "id timestamptz PRIMARY KEY", "('2024-06-01 12:00')")
    with monkeypatch.context() as patched:
        for variable, value in {
            "PGHOSTADDR": "127.0.0.2",
            "PGTZ": "America/New_York",
            "PGDATESTYLE": "German",
            "PGCLIENTENCODING": "LATIN1",
            "PGOPTIONS": "-c default_transaction_read_only=on",
        }.items():
            patched.setenv(variable, value)
        migrates(pg, ALL)
    assert pg.target.value("SELECT extract(epoch FROM id)::int FROM t") == "1717243200"


def test_a_writer_commits_synchronously_and_no_timeout_frees_its_lock(pg):
    pg.target.as_superuser(f"ALTER ROLE {ACCOUNT} SET idle_session_timeout = '5s'")
    with session(pg, writer=True) as writer:
        shown = (writer.one(f"SHOW {s}") for s in ("synchronous_commit", "idle_session_timeout"))
        assert list(shown) == [("on",), ("0",)]


def test_a_failed_statement_leaves_the_transaction_whole(plain):
    with session(plain, writer=True) as writer:
        writer.run("INSERT INTO t VALUES (1, 1)")
        for fail in (writer.run, lambda sql: list(writer.stream(sql))):
            with pytest.raises(ServerError, match="division by zero"):
                fail("SELECT 1 / (id - 1) FROM t")
        writer.commit()

        writer.run("INSERT INTO t VALUES (2, 2)")
        with pytest.raises(ServerError):
            writer.run_bare("SELECT 1 / 0")
        with pytest.raises(Ac15Error, match="had ended the transaction"):
            writer.commit()
    assert plain.target("TABLE t") == [("1", "1")]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("DELETE FROM t", "read-only transaction"),
        ("COMMIT; DELETE FROM t", "multiple commands"),
        ("SELECT 1 WHERE true\0 AND false", "no SQL with a NUL"),
    ],
)
def test_a_reader_can_write_no_real_table(plain, sql, words):
    with session(plain) as reader, reader.temporary_table(["v int"]) as table:
        reader.run(f"INSERT INTO {table} (v) VALUES (1)")
        with pytest.raises(Ac15Error, match=words):
            reader.run(sql)


def test_a_temporary_table_hides_no_real_one(plain):
    plain.target("INSERT INTO t VALUES (1, 1)")
    with session(plain, writer=True) as writer:
        writer.run("CREATE TEMPORARY TABLE t (id int)")
        assert writer.count("t") == 1


def test_a_table_that_is_rewritten_under_a_snapshot_does_not_pass_for_empty(plain):
    migrates(plain, ALL)
    plain.target("CREATE TABLE bad (n int); INSERT INTO bad VALUES (1)")
    check = '[[checks]]\nname = "none"\non = "target"\ntables = ["t"]\nsql = "SELECT n FROM bad"\n'
    edit_mapping(plain, "[tables.t]", f"{check}[tables.t]")
    assert fails(plain, "verify", ALL) == [(None, "check", 1)]

    seen = []

    def rewrite_before_the_check(statement):
        if "FROM bad" in statement.sql:
            seen.append(statement)
            if len(seen) == 2:  # the first only binds it
                plain.target("ALTER TABLE bad ALTER n TYPE bigint")
        return statement.send()

    with around_statements(rewrite_before_the_check):
        assert "bad was rewritten or truncated" in cannot_run(plain, "verify", ALL)


def test_a_stranger_s_row_under_a_key_that_we_waited_for_is_not_deleted(plain):
    migrates(plain, ALL)
    plain.target("BEGIN; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (2, 99)")

    def commit_once_we_wait():
        wait_until(plain.has_lock_wait)
        plain.target("COMMIT")

    other = threading.Thread(target=commit_once_we_wait)
    other.start()
    plain.run("clean", ALL, "--force")
    other.join()
    assert plain.target("TABLE t") == [("2", "99")]


def test_only_one_command_writes_a_schema(plain):
    with session(plain) as other:
        assert other.lock("writer public")
        assert "Another ac15 is writing" in cannot_run(plain, "map", ALL)


@contextmanager
def pooler(port):
    """Like PgBouncer, it tells each client a process id of its own."""

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                start = data.find(b"K" + struct.pack("!i", 12))
                if start >= 0:
                    data = data[: start + 5] + struct.pack("!i", 1) + data[start + 9 :]
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def serve():
        with (
            listener.accept()[0] as client,
            socket.create_connection(("127.0.0.1", port)) as server,
        ):
            answers = threading.Thread(target=pump, args=(server, client))
            answers.start()
            pump(client, server)
            answers.join()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve)
        thread.start()
        yield listener.getsockname()[1]
        thread.join()


def test_a_pooler_is_refused(plain):
    with pooler(plain.server.port) as port:
        plain.setenv(AC15_DB_PORT=port)
        assert "PgBouncer" in cannot_run(plain, "map", ALL)


def test_a_session_that_would_skip_foreign_keys_is_refused(plain):
    plain.target.as_superuser(f"ALTER ROLE {ACCOUNT} SET session_replication_role = replica")
    assert "session_replication_role = replica" in cannot_run(plain, "map", ALL)


def test_a_database_that_is_not_utf8_is_refused(plain):
    with connect(plain.server, "postgres") as admin:
        admin.execute("CREATE DATABASE in_latin1 ENCODING 'LATIN1' TEMPLATE template0")
    edit_mapping(plain, f'target = "{TARGET}"', 'target = "in_latin1"')
    assert "has the encoding LATIN1" in cannot_run(plain, "map", ALL)


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"AC15_DB_PASS": f"not {PASSWORD}!"}, "Check the user and password variables"),
        ({"AC15_DB_PORT": 1}, "Check that it is up"),
        ({"AC15_DB_TLS": "required"}, "AC15_DB_TLS=preferred also allows plain text"),
        ({"AC15_DB_TLS": "verified"}, "AC15_DB_SSL_CA"),
    ],
)
def test_a_failed_connection_names_its_cause(plain, variables, words):
    plain.setenv(**variables)
    error = cannot_run(plain, "map", ALL)
    assert words in error and "!" not in error


def test_the_missing_extra_is_named(plain, monkeypatch):
    monkeypatch.setattr("fixture.db.access.find_spec", lambda _: None)
    assert "Install ac15[postgres]" in cannot_run(plain, "map", ALL)
