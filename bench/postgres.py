"""Times ac15 into PostgreSQL against hand-written SQL, and against a MySQL on a second server.

With a number of rows as its argument, it runs only ac15 into PostgreSQL, once.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psycopg
from ledger import create_legacy, create_target, numbers, run
from ledger_sql import EXPECTED, LEDGER, LEGACY, TARGET
from measure import AC15, SERVER_OPTIONS, Results

from fixture.db.mysql.session import MySQLSession
from fixture.mapping.file import BUILTIN, MappingFile
from fixture.sandbox.mysql import MySQLServer, mysql_server
from fixture.sandbox.postgres import PostgresServer, launch_postgres, postgres_workspace
from fixture.twins.ids import ulid_sql

ROWS, ROUNDS, ROWS_PER_USER = 500_000, 3, 25
ACCOUNT = "bookkeeper"  # it owns the database, and is no superuser
SETTINGS = {"fsync": "on", "shared_buffers": "4GB", "max_wal_size": "8GB"}
MAP, VERIFY = [AC15, "map", "--all"], [AC15, "verify", "--all", "--json"]

ESCAPED_REMARK = r"""REPLACE(REPLACE(REPLACE(REPLACE(
    LEFT(remark, 1000), '\\', '\\\\'), '\t', '\\t'), '\n', '\\n'), '\r', '\\r')"""
LINES = rf"""SELECT CAST(CONCAT_WS('\t', id, userid, schoolid, type + 0,
    {EXPECTED["amount"]}, IFNULL({ESCAPED_REMARK}, '\\N'),
    IFNULL(NULLIF(create_userid, 0), '\\N'), create_time) AS BINARY) FROM {LEDGER} l"""
CREATE_LINES = """CREATE TEMPORARY TABLE l (id bigint, userid bigint, schoolid bigint, type bigint,
    amount numeric, remark text, create_userid bigint, create_time timestamp)"""
ROWS_WITH_IDS = """SELECT l.id, u.canonical_user_id, l.schoolid, l.type, l.amount, NULL::numeric,
        NULL::text, l.remark, c.canonical_user_id, l.create_time
    FROM l JOIN t_legacy_mapping u ON u.legacy_academic_user_id = l.userid
    LEFT JOIN t_legacy_mapping c ON c.legacy_academic_user_id = l.create_userid"""
COLUMNS = ", ".join(EXPECTED)
INSERT = f"INSERT INTO {LEDGER} ({COLUMNS}) {ROWS_WITH_IDS}"
FULL_JOIN = f"""SELECT id FROM ({ROWS_WITH_IDS}) e({COLUMNS}) FULL JOIN {LEDGER} t USING (id)
    WHERE ({", ".join(f"e.{c}" for c in EXPECTED)})
    IS DISTINCT FROM ({", ".join(f"t.{c}" for c in EXPECTED)})"""


def connect(server: PostgresServer, database: str = TARGET) -> psycopg.Connection:
    url = server.url(database).set(drivername="postgresql")
    return psycopg.connect(url.render_as_string(hide_password=False), autocommit=True)


def variables(target: PostgresServer | MySQLServer, legacy: MySQLServer) -> dict[str, str]:
    env = target.env() | {name.replace("_DB_", "_LEGACY_"): v for name, v in legacy.env().items()}
    return env | {"AC15_DB_USER": ACCOUNT} if isinstance(target, PostgresServer) else env


def create_postgres_target(server: PostgresServer, legacy: MySQLServer, users: int) -> None:
    with connect(server, "postgres") as admin:
        admin.execute(f"DROP DATABASE IF EXISTS {TARGET} WITH (FORCE)")
        admin.execute(f"CREATE DATABASE {TARGET} OWNER {ACCOUNT}")
    Results().command("Set-up", "ddl", [AC15, "ddl"], variables(server, legacy))
    mint = MappingFile.read(BUILTIN).document.identities["user"].mint
    assert mint
    with connect(server) as target:
        with target.cursor().copy("COPY t_legacy_mapping FROM STDIN") as copy:
            ids = f"SELECT n, {ulid_sql(mint, 'n')} FROM {numbers(users)}"
            for row in run(legacy.endpoint, None, ids):
                copy.write_row(row)
        target.execute(
            "INSERT INTO t_user SELECT canonical_user_id, '1970-01-01', '1970-01-01' "
            "FROM t_legacy_mapping; ANALYZE t_user, t_legacy_mapping; CHECKPOINT"
        )


@contextmanager
def with_lines(server: PostgresServer, legacy: MySQLServer) -> Iterator[psycopg.Connection]:
    """MySQL spells the converted rows as COPY lines, and they go into a temporary table unread."""
    with connect(server) as target, MySQLSession("legacy", legacy.endpoint, LEGACY) as source:
        target.execute(CREATE_LINES)
        with target.cursor().copy("COPY l FROM STDIN") as copy:
            for block in source.stream(LINES):
                copy.write(b"\n".join(line for (line,) in block) + b"\n")
        target.execute("ANALYZE l")
        yield target


def time_ac15(results: Results, tool: str, env: dict[str, str], rows: int) -> None:
    results.await_idle()
    results.command("First map", tool, MAP, env)
    results.await_idle()
    assert json.loads(results.command("Verify", tool, VERIFY, env))["tables"][2]["rows"] == rows


def time_by_hand(results: Results, server: PostgresServer, legacy: MySQLServer) -> None:
    results.await_idle()
    with results.timing("First map", "COPY and INSERT"), with_lines(server, legacy) as target:
        assert target.execute(INSERT).rowcount == ROWS
    results.await_idle()
    with results.timing("Verify", "COPY and FULL JOIN"), with_lines(server, legacy) as target:
        assert not target.execute(FULL_JOIN).fetchall()


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else ROWS
    users = rows // ROWS_PER_USER
    with ExitStack() as stack:
        legacy, mysql = (stack.enter_context(mysql_server("8.4", SERVER_OPTIONS)) for _ in "12")
        server = launch_postgres(stack.enter_context(postgres_workspace()), None, SETTINGS, "en-US")
        with connect(server, "postgres") as admin:
            admin.execute(f"CREATE ROLE {ACCOUNT} LOGIN PASSWORD '{server.password}'")
        create_legacy(legacy.endpoint, rows, users)
        results = Results(legacy, mysql, server)
        for _ in range(1 if sys.argv[1:] else ROUNDS):
            if not sys.argv[1:]:
                create_postgres_target(server, legacy, users)
                time_by_hand(results, server, legacy)
                create_target(mysql.endpoint, users)
                time_ac15(results, "ac15 into MySQL", variables(mysql, legacy), rows)
            create_postgres_target(server, legacy, users)
            time_ac15(results, "ac15 into PostgreSQL", variables(server, legacy), rows)
    results.show(ratios=not sys.argv[1:])


if __name__ == "__main__":
    main()
