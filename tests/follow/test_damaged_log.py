"""Whatever bytes the log holds, reading it ends: with events, or with an error of our own."""

import random
from contextlib import suppress

import pytest
from sites import LEGACY

from fixture.binlog.events import BinaryLog, UnknownEvent
from fixture.binlog.images import LoggedRows
from fixture.binlog.rewriter import EventRewriter
from fixture.binlog.server import end_of_log
from fixture.binlog.statements import LoggedStatement
from fixture.binlog.values import UnreadableRows
from fixture.db.mysql.schema import read_table
from fixture.db.mysql.session import MySQLSession
from fixture.errors import Ac15Error

pytestmark = pytest.mark.sweep

KEYS = {
    "i": ("mediumint", "-5"),
    "d": ("decimal(20,4)", "-12.5"),
    "e": ("enum('x','y')", "'y'"),
    "t": ("varchar(300)", "'text'"),
    "b": ("binary(4)", "0xFF"),
    "day": ("date", "'2024-02-29'"),
    "at": ("datetime(3)", "'2024-02-29 23:59:59.001'"),
    "stamp": ("timestamp(1) NULL", "'2024-03-31 02:30:00.5'"),
}
# By type of event: a query, a table map, rows, partial rows, a compressed transaction. Most damage
# is where mysql-replication does not fail on it, as that ends the reading.
DAMAGED_BODIES = {2: 0.05, 19: 0.05, 23: 0.7, 24: 0.7, 25: 0.7, 30: 0.7, 31: 0.7, 32: 0.7}
DAMAGED_BODIES |= {39: 0.7, 40: 0.5}
BODY_OFFSET = 32
PIECES = [*"'\"`\\;#\n\0 ()é", "/*", "/* ", "*/", "/*!50001", "/*M!", "-- ", "\\'", '\\"', " FOR "]
PIECES += ["SET STATEMENT ", "SET STATEMENT a FOR ", "CREATE TABLE ", " SELECT ", "XA END ", "t"]
PIECES += ["INSERT INTO ", "`AC15_"]


def read_every_property(statement):
    if statement.changes_nothing:
        return statement.ends_transaction, statement.xa_id("END")
    return (
        statement.is_ddl,
        statement.verb,
        statement.is_about_database,
        statement.may_name("t"),
    )


def test_any_statement_is_read():
    chance = random.Random(1)
    texts = ["".join(chance.choices(PIECES, k=chance.randrange(14))) for _ in range(50_000)]
    # Work that grows with the square of the length would not end on these.
    starts = ("", "CREATE TABLE ", "SET STATEMENT ")
    texts += [start + piece * 50_000 for piece in PIECES for start in starts]
    for text in texts:
        read_every_property(LoggedStatement("shop", text, chance.random() < 0.5))


def damaged(event, chance):
    data = bytearray(event)
    for _ in range(chance.randint(1, 3)):
        offset, length = chance.randrange(len(data) + 1), chance.choice([1, 1, 1, 1, 4])
        data[offset : offset + length] = chance.choice(
            [
                chance.randbytes(length),
                chance.randbytes(length),
                b"\xff" * length,
                bytes(length),
                b"",
            ]
        )
    return bytes(data[: chance.randrange(len(data) + 1)] if chance.random() < 0.05 else data)


def test_damaged_events_end_in_rows_or_our_own_error(logged, monkeypatch):
    columns = ", ".join(f"{column} {kind}" for column, (kind, _) in KEYS.items())
    row = f"({', '.join(value for _, value in KEYS.values())}, '[1, 2]', 5, 'a', '1:02', 1.5)"
    logged.legacy(f"CREATE TABLE t ({columns}, j json, n bit(9), s set('a'), h time(2), f float)")
    changes = f"""INSERT INTO t VALUES {row}, {row}; UPDATE t SET j = JSON_SET(j, '$[0]', 7);
        DELETE FROM t; ALTER TABLE t COMMENT 'c';"""
    with MySQLSession("legacy", logged.server.endpoint, LEGACY) as session:
        table, log, start = (
            read_table(session.rows, "t"),
            BinaryLog(session, 0),
            end_of_log(session),
        )
        session.rollback()
        logged.legacy(changes * 8)
        if session.version.startswith(("8.", "9.")):
            logged.legacy("SET binlog_row_value_options = PARTIAL_JSON;" + changes)
            logged.legacy("SET binlog_transaction_compression = ON;" + changes)
        created_at, end = log.file_created_at(start.file), end_of_log(session)
        keys = [table.columns[key] for key in KEYS]
        chance, simplify = random.Random(1), EventRewriter.simplify

        def damaging(rewriter, event):
            if chance.random() < 0.01:
                event = damaged(event, chance)
            elif chance.random() < DAMAGED_BODIES.get(event[4], 0):
                event = event[:BODY_OFFSET] + damaged(event[BODY_OFFSET:], chance)
            return simplify(rewriter, event)

        monkeypatch.setattr(EventRewriter, "simplify", damaging)
        seen = set()
        for _ in range(150):
            with suppress(Ac15Error):
                for event in log.events(start, created_at, end, [LEGACY]):
                    seen.add(type(event))
                    if isinstance(event, LoggedStatement):
                        read_every_property(event)
                    elif isinstance(event, LoggedRows):
                        with suppress(UnreadableRows):
                            list(event.images(table, keys))
        monkeypatch.setattr(
            EventRewriter, "simplify", lambda self, event: simplify(self, damaged(event, chance))
        )
        for _ in range(30):
            with suppress(Ac15Error):
                log.file_created_at(start.file)
    assert seen >= {LoggedRows, LoggedStatement, UnknownEvent}
