"""Someone else writes between two statements of a command, and what they commit is never lost."""

import random
import re
from functools import partialmethod
from typing import NamedTuple

import pymysql
import pytest
from second_writer import race, watching
from sites import MYSQL_ONLY
from small_tables import section

from fixture.db.mysql.writes import upsert_sql
from fixture.db.session import ServerError
from fixture.load import stored
from fixture.load.children import ChildGuard
from fixture.load.row_sender import RowSender
from fixture.load.stored import select_columns
from fixture.report.findings import Finding, Refused
from fixture.sink import ErrorKind

pytestmark = [pytest.mark.servers, pytest.mark.engines]

ACCOUNT = "id int PRIMARY KEY, no char(2) NOT NULL UNIQUE, owner int, amount int"
SAMPLE = 'sample = { column = "owner", param = "owner" }'
FIRST_ROWS = "(1, 'A1', 7, 10), (2, 'A2', 7, 20), (3, 'A3', 7, 30)"
ADD = "INSERT INTO acct VALUES (4, 'A4', 7, 40), (5, 'A5', 7, 50), (6, 'A6', 7, 60)"
CHANGE = f"{ADD}; UPDATE acct SET no = 'B3', amount = 31 WHERE id = 3"


class Write(NamedTuple):
    sql: str
    query: str  # for what it wrote
    rows: list
    foreign_key: str = ""


def insert(*rows):
    ids = ", ".join(row[0] for row in rows)
    query = f"SELECT * FROM acct WHERE id IN ({ids}) ORDER BY id"
    return Write(f"INSERT INTO acct VALUES {', '.join(map(str, rows))}", query, list(rows))


def update(account):
    query = f"SELECT amount FROM acct WHERE id = {account}"
    return Write(f"UPDATE acct SET amount = 999 WHERE id = {account}", query, [("999",)])


def child(account, column, action):
    return Write(
        f"INSERT INTO pay VALUES (77, {account}, 'A{account}')",
        f"SELECT pay.* FROM pay JOIN acct USING ({column})",
        [("77", str(account), f"A{account}")],
        f", FOREIGN KEY ({column}) REFERENCES acct ({column}) {action}",
    )


# Accounts 4 to 6 are about to be inserted, 3 to be updated, and 2 to be deleted.
INSERTS = {
    "same and different row": insert(("5", "A5", "7", "50"), ("6", "A6", "7", "999")),
    "different row": insert(("6", "A6", "7", "999")),
}
UPDATES = {
    "edit of a changing row": update(3),
    "child on update cascade": child(3, "no", "ON UPDATE CASCADE"),
}
DELETES = {
    "edit of a leaving row": update(2),
    "child by no, cascade": child(2, "no", "ON DELETE CASCADE"),
    "child by no, set null": child(2, "no", "ON DELETE SET NULL"),
    "child by id, cascade": child(2, "id", "ON DELETE CASCADE"),
    "child by id, set null": child(2, "id", "ON DELETE SET NULL"),
}
WRITES = INSERTS | UPDATES | DELETES


class Command(NamedTuple):
    arguments: tuple
    earlier: list  # the commands that went before
    legacy_change: str  # since those
    writes: dict


def emptied(*scope):
    """Leaves the journal's tables, which are slow to create for each race."""
    return [("map", *scope), ("clean", *scope)]


COMMANDS = {
    "first map": Command(("map",), emptied(), ADD, INSERTS),
    "first map --all": Command(("map", "--all"), emptied("--all"), ADD, INSERTS),
    "map again": Command(("map",), [("map",)], CHANGE, INSERTS | UPDATES),
    "map --all again": Command(("map", "--all"), [("map", "--all")], CHANGE, INSERTS | UPDATES),
    "prune": Command(
        ("map", "--all", "--prune"),
        [("map", "--all")],
        f"{CHANGE}; DELETE FROM acct WHERE id = 2",
        WRITES,
    ),
    "clean": Command(("clean",), [("map",)], "DO 0", DELETES),
    "clean --all": Command(("clean", "--all"), [("map", "--all")], "DO 0", DELETES),
}
TABLES = ("pay", "acct", "ac15_journal", "ac15_scopes")


class Result(NamedTuple):
    status: int
    got_in: bool
    is_lost: bool


class Track:
    """One command and one write, raced again and again from the same start."""

    def __init__(self, site, command, write):
        self.site, self.command, self.write = site, COMMANDS[command], WRITES[write]
        mapping = section(site, ACCOUNT, rows=FIRST_ROWS, name="acct", more=SAMPLE)
        site.use_mapping(f"[params]\nowner = [7]\n{mapping}")
        columns = "pay int PRIMARY KEY, id int, no char(2)"
        site.target(f"CREATE TABLE pay ({columns}{self.write.foreign_key})")
        for arguments in self.command.earlier:
            site.passes(*arguments)
        site.legacy(self.command.legacy_change)
        for table in TABLES:
            site.target(f"CREATE TEMPORARY TABLE start_{table} SELECT * FROM {table}")
        self.statements = []
        with watching(self.statements.append):
            site.passes(*self.command.arguments)

    def run(self, boundary, lingers):
        site, write = self.site, self.write
        for table in TABLES:
            site.target(f"DELETE FROM {table}; INSERT INTO {table} SELECT * FROM start_{table}")
        outcome, got_in = race(site, self.command.arguments, write.sql, boundary, lingers)
        assert outcome.code in (0, 1), (boundary, lingers, outcome.err)
        if not got_in:
            return Result(outcome.code, got_in=False, is_lost=False)
        after_command = site.target(write.query)
        cleaned = site.run("clean", "--all")
        assert cleaned.code in (0, 1), (boundary, lingers, cleaned.err)
        is_kept = after_command == site.target(write.query) == write.rows
        return Result(outcome.code, got_in=True, is_lost=not is_kept)

    def at_rows(self):
        """The boundaries before the statements that read, lock, write or release the rows."""
        touching = re.compile(r"(?<!COLUMNS )(?<!INDEX )(FROM|INTO) (.\w+.\.)?[`\"](acct|pay)\b")
        boundaries, has_touched = [], False
        for position, sql in enumerate(self.statements):
            if touching.search(sql) or (has_touched and sql == "COMMIT"):
                boundaries.append(position)
                has_touched = sql != "COMMIT"
        return boundaries

    def races(self):
        """A boundary near the rows is raced both ways. The command's writes share the others."""
        at_rows, writes = self.at_rows(), list(self.command.writes.values())
        for position, sql in enumerate(self.statements):
            # Not by position, which shifts with the foreign key that a write needs.
            turn = len(sql) + self.statements[:position].count(sql)
            if position in at_rows:
                yield from ((position, False), (position, True))
            elif writes[turn % len(writes)] == self.write:
                yield position, position % 2 == 1

    def losses(self, results):
        return [
            f"before {self.statements[position]!r} ({position}), lingers={lingers}"
            for (position, lingers), result in results.items()
            if result.is_lost
        ]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """TLS handshakes would take a third of each race."""
    plain = partialmethod(pymysql.Connection.__init__, ssl_disabled=True)
    monkeypatch.setattr(pymysql.Connection, "__init__", plain)
    monkeypatch.setattr("fixture.load.transactions.pause_before_retry", lambda attempt: None)


@pytest.mark.sweep
@pytest.mark.parametrize("command", COMMANDS)
def test_no_committed_row_is_lost_at_any_boundary(make_site, server, command):
    entered = set()
    for write in COMMANDS[command].writes:
        track = Track(make_site(server), command, write)
        results = {point: track.run(*point) for point in track.races()}
        assert track.losses(results) == [], write
        assert {result.status for result in results.values()} == {0, 1}, write
        assert any(result.got_in for result in results.values()), write
        entered |= {position for (position, _), result in results.items() if result.got_in}
    assert len(entered) >= 15


@pytest.mark.parametrize("command", COMMANDS)
def test_no_committed_row_is_lost_at_seeded_boundaries(blank, command):
    seeded = random.Random(command)
    track = Track(blank, command, seeded.choice(list(COMMANDS[command].writes)))
    first, *later = track.at_rows()
    boundaries = [first, *seeded.sample(later, 2), len(track.statements) - 1]
    races = [(position, seeded.random() < 0.5) for position in boundaries]
    results = {point: track.run(*point) for point in races}
    assert track.losses(results) == []
    assert any(result.got_in for result in results.values())
    assert {result.status for result in results.values()} == {0, 1}


def counted_upsert(self, columns, rows):
    """An identical row counts 0 and a changed one 2, so together they pass for two new ones."""
    if rows and self._session.run(upsert_sql(self.table, columns, rows)) != len(rows):
        raise ServerError(1062, "another writer took a key.", ErrorKind.TRANSIENT)


def look_then_delete(self, keys, deferred=(), *, may_cross_gaps=False):
    """A new child locks only the index entry that it points to, so it can come in between."""
    if keys and self.keys_with_children(keys):
        raise Refused(Finding("acct", None, "in_use", 1, "rows point to it."))
    if keys:
        self._delete(keys, may_cross_gaps)


LOOKS_FIRST = ChildGuard, "delete", look_then_delete


def without_locks(session, selected, head, wheres):
    return select_columns(session, selected, head, (w.removesuffix(" FOR UPDATE") for w in wheres))


@pytest.mark.parametrize(
    ("command", "write", "mistake"),
    [
        pytest.param(
            "first map --all",
            "same and different row",
            (RowSender, "insert", counted_upsert),
            marks=MYSQL_ONLY,
        ),
        pytest.param("clean --all", "child by no, cascade", LOOKS_FIRST, marks=MYSQL_ONLY),
        pytest.param("prune", "child by no, set null", LOOKS_FIRST, marks=MYSQL_ONLY),
        ("clean --all", "edit of a leaving row", (stored, "select_columns", without_locks)),
    ],
    ids=["upsert", "clean", "prune", "no lock"],
)
def test_the_races_find_a_writer_that_looks_first(blank, monkeypatch, command, write, mistake):
    monkeypatch.setattr(*mistake)
    track = Track(blank, command, write)
    assert any(track.run(position, lingers=False).is_lost for position in track.at_rows())
