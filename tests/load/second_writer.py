"""Another connection, which writes one statement at a chosen point of a command."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pymysql
from sites import ON_POSTGRES
from statement_hooks import around_statements

POLL_SECONDS = 0.004
# The key is taken; a deadlock's victim; the parent is gone.
TURNED_AWAY = (1062, 1213, 1452, "23505", "40P01", "23503")


def watching(before_statement):
    """Calls back with each statement of the command's writing connection, after its setup."""

    def hook(statement):
        if statement.is_writers:
            before_statement(statement.sql)
        return statement.send()

    return around_statements(hook)


def until_set_or_blocked(event, site, database):
    """Only two transactions take locks, so one that waits is the other thread's."""
    while not event.wait(POLL_SECONDS):
        if ON_POSTGRES:
            if site.has_lock_wait():
                return
            continue
        # Unlike information_schema.innodb_trx, this is never served from a cache.
        status = database("SHOW ENGINE INNODB STATUS")[0][2]
        if "\nLOCK WAIT " in status.partition("LIST OF TRANSACTIONS")[2]:
            return
        # MySQL 9.6 does not list a transaction that waits to check a foreign key.
        is_9 = database.connection.server_version.startswith("9.")
        if is_9 and database("SHOW STATUS LIKE 'Innodb_row_lock_current_waits'")[0][1] != "0":
            return


def race(site, arguments, sql, boundary, lingers):
    """Sends `sql` before the command's statement of that number, from `site.target`.

    A writer that lingers commits once the command waits for it, or has ended.
    Returns the command's outcome, and whether the writer committed any row.
    """
    written, ended = threading.Event(), threading.Event()
    statements, writers = [], []

    def write():
        try:
            site.target("BEGIN")
            rows = site.target.value(f"{sql}; SELECT ROW_COUNT()")
            if lingers:
                written.set()
                until_set_or_blocked(ended, site, site.target)
            site.target("COMMIT")
            return rows != "0"
        except (pymysql.Error, psycopg.Error) as error:
            site.target("ROLLBACK")
            if (error.sqlstate if ON_POSTGRES else error.args[0]) not in TURNED_AWAY:
                raise
            return False
        finally:
            written.set()

    def before_statement(text):
        if len(statements) == boundary:
            writers.append(thread.submit(write))
        if writers:  # one that was blocked goes on as soon as it can, and ahead of the command
            until_set_or_blocked(written, site, site.legacy)
        statements.append(text)

    with ThreadPoolExecutor(1) as thread, watching(before_statement):
        try:
            outcome = site.run(*arguments)
        finally:
            ended.set()
    (writer,) = writers
    return outcome, writer.result()
