"""Lets a test step in before and after each statement that a command sends, to either engine."""

from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from unittest.mock import patch

import pymysql

from fixture.db.postgres.session import PostgresSession

LAST_SETTING_OF_A_WRITER = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"


class Statement(NamedTuple):
    sql: str  # a COPY stands here as an INSERT
    is_writers: bool  # it is sent by a writing session, after its setup
    kill: str  # SQL that ends its connection, on the same server
    is_on_postgres: bool
    send: Callable


@contextmanager
def around_statements(hook):
    """`hook` takes a Statement, and returns the result of its `send`."""
    query, writers = pymysql.Connection.query, []

    def on_mysql(connection, sql, unbuffered=False):
        text = sql if isinstance(sql, str) else sql.decode(errors="replace")
        is_writers, kill = connection in writers, f"KILL {connection.thread_id()}"
        if text == LAST_SETTING_OF_A_WRITER:
            writers.append(connection)
        return hook(
            Statement(text, is_writers, kill, False, lambda: query(connection, sql, unbuffered))
        )

    def on_postgres(method, prefix=""):
        def hooked(session, sql, *rest):
            kill = f"SELECT pg_terminate_backend({session._driver.pgconn.backend_pid})"
            return hook(
                Statement(
                    prefix + sql, session._writer, kill, True, lambda: method(session, sql, *rest)
                )
            )

        return hooked

    with ExitStack() as stack:
        stack.enter_context(patch.object(pymysql.Connection, "query", on_mysql))
        for method, prefix in {"_execute": "", "run_bare": "", "copy_in": "INSERT INTO "}.items():
            hooked = on_postgres(getattr(PostgresSession, method), prefix)
            stack.enter_context(patch.object(PostgresSession, method, hooked))
        yield
