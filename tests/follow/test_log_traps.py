"""Logs and servers that must neither stop the reader nor cost a full resync."""

import struct
import threading
from contextlib import contextmanager, suppress

import pymysql
import pytest
from following import following, logging_server, resyncs, with_shop
from sites import LEGACY, TARGET, Database
from waiting import wait_until

from fixture.binlog import commits, server
from fixture.binlog.events import BinaryLog, TransactionEnd, UnknownEvent
from fixture.binlog.images import LoggedRows
from fixture.binlog.rewriter import EventRewriter
from fixture.binlog.statements import LoggedStatement
from fixture.binlog.values import UnreadableRows
from fixture.db.mysql import schema
from fixture.db.mysql.session import MySQLSession
from fixture.errors import Ac15Error

pytestmark = pytest.mark.servers

QUERY, WRITE_ROWS = 2, 30
BODY_OFFSET = 19


def session_of(site):
    return MySQLSession("legacy", site.legacy_server.endpoint, LEGACY)


def is_mariadb(site):
    return "Maria" in site.legacy.value("SELECT VERSION()")


@contextmanager
def setting(site, name, value):
    was = site.legacy.value(f"SELECT @@GLOBAL.{name}")
    site.legacy(f"SET GLOBAL {name} = {value}")
    try:
        yield
    finally:
        site.legacy(f"SET GLOBAL {name} = {was}")


@contextmanager
def recording(site):
    """Gives a list. After the block, it holds the block's events without BEGIN and commits."""
    with session_of(site) as session:
        start = server.end_of_log(session)
    events = []
    yield events
    with session_of(site) as session:
        log = BinaryLog(session, timeout_seconds=5)
        for event in log.events(
            start, log.file_created_at(start.file), server.end_of_log(session), [LEGACY]
        ):
            if event != TransactionEnd() and getattr(event, "sql", None) != "BEGIN":
                events.append(event)


def described(events):
    def describe(event):
        if isinstance(event, LoggedRows):
            return f"rows of {event.table}"
        return event.sql if isinstance(event, LoggedStatement) else event

    return [describe(event) for event in events]


def inserted_ids(site, rows):
    with session_of(site) as session:
        table = schema.read_table(session.rows, rows.table)
    return [after["id"] for _, after in rows.images(table, [table.columns["id"]])]


def rewrite_events(monkeypatch, change):
    """As if the server had sent `change(event)`."""
    simplify = EventRewriter.simplify
    monkeypatch.setattr(
        EventRewriter, "simplify", lambda self, event: simplify(self, change(event))
    )


def test_a_definition_from_a_dump_costs_only_its_own_table_a_full_resync(shop):
    with following(shop, max_prune=3) as after:
        assert (
            resyncs(after("--\n-- Sessions\n--\n/*!40000 ALTER TABLE sessions ADD m int */")) == {}
        )
        round_ = after("--\n/*!40000 TRUNCATE line */")
    assert resyncs(round_) == {"item": "legacy ran TRUNCATE on what it reads"}


def test_what_a_server_skips_in_a_versioned_comment_does_not_count(logged):
    with recording(logged) as events:
        logged.legacy("/*!99999 FLUSH */ /*M!999999 FLUSH */ CREATE TABLE t (id int)")
    assert [(event.verb, event.is_ddl) for event in events] == [("CREATE", True)]


@pytest.mark.parametrize(
    ("flags", "expected"), [(0x80, []), (0, [UnknownEvent("type 100")])], ids=["marked", "not"]
)
def test_an_unknown_event_is_skipped_if_it_is_marked_ignorable(
    logged, monkeypatch, flags, expected
):
    def as_type_100(event):
        if b"padding" not in event:
            return event
        return (
            event[:4] + bytes([100]) + event[5:17] + struct.pack("<H", flags) + event[BODY_OFFSET:]
        )

    rewrite_events(monkeypatch, as_type_100)
    with recording(logged) as events:
        logged.legacy("CREATE TABLE padding (id int); CREATE TABLE t (id int)")
    assert described(events) == [*expected, "CREATE TABLE t (id int)"]


def test_a_statement_is_read_whatever_its_status_variables(logged, monkeypatch):
    """MariaDB's 131 is a count, and that many pairs of a character set and its collation."""
    collations = struct.pack("<BBHH", 131, 1, 45, 2304)

    def with_collations(event):
        if event[4] != QUERY:
            return event
        offset = BODY_OFFSET + 11
        length = int.from_bytes(event[offset : offset + 2], "little") + len(collations)
        return event[:offset] + struct.pack("<H", length) + collations + event[offset + 2 :]

    rewrite_events(monkeypatch, with_collations)
    with recording(logged) as events:
        logged.legacy("CREATE TABLE t (id int)")
    assert [(event.database, event.sql) for event in events] == [
        (LEGACY, "CREATE TABLE t (id int)")
    ]


def test_load_data_in_statement_format_is_read_as_a_statement(logged):
    file = logged.legacy_server.folder / "tmp" / "ids.txt"
    file.write_text("1\n2\n")
    logged.target("CREATE TABLE t (id int); SET binlog_format = STATEMENT")
    with recording(logged) as events:
        logged.target(f"LOAD DATA INFILE '{file}' INTO TABLE t")
    assert [(event.database, event.verb) for event in events] == [(TARGET, "LOAD")]


def test_what_mariadb_compresses_still_names_its_table(logged):
    if not is_mariadb(logged):
        pytest.skip("only MariaDB compresses single events")
    with (
        setting(logged, "log_bin_compress", "ON"),
        setting(logged, "log_bin_compress_min_len", 10),
        recording(logged) as events,
    ):
        logged.legacy(f"CREATE TABLE t (memo text); CREATE TABLE {TARGET}.u (memo text)")
        logged.legacy(f"""BEGIN; INSERT INTO t VALUES (REPEAT('x', 99));
            INSERT INTO {TARGET}.u SELECT * FROM t; COMMIT""")
    assert described(events) == [
        "CREATE TABLE t (memo text)",
        f"CREATE TABLE {TARGET}.u (memo text)",
        "rows of t",
    ]


@pytest.mark.parametrize(("first", "second"), [("NONE", "CRC32"), ("CRC32", "NONE")])
def test_each_file_is_read_by_its_own_checksum(logged, first, second):
    with setting(logged, "binlog_checksum", first):
        with recording(logged) as events:
            logged.legacy("CREATE TABLE t (id int); INSERT INTO t VALUES (1)")
            logged.legacy(f"SET GLOBAL binlog_checksum = {second}")
            logged.legacy("CREATE TABLE u (id int); INSERT INTO t VALUES (2)")
        assert described(events[::2]) == ["CREATE TABLE t (id int)", "CREATE TABLE u (id int)"]
        assert [inserted_ids(logged, rows) for rows in events[1::2]] == [["1"], ["2"]]


def test_a_key_is_read_whatever_the_optional_metadata(logged):
    if logged.legacy.value("SELECT VERSION()").startswith("5."):
        pytest.skip("5.7 has no such metadata")
    member = "账" * 90  # its length takes more than one byte
    logged.legacy(f"CREATE TABLE t (e enum('{member}'), s set('{member}', 'b'), id int)")
    with setting(logged, "binlog_row_metadata", "FULL"), recording(logged) as events:
        logged.legacy("INSERT INTO t VALUES (1, 3, 7)")
    assert [inserted_ids(logged, rows) for rows in events] == [["7"]]


def test_a_key_is_read_whatever_the_extra_data_of_its_rows(logged, monkeypatch):
    if is_mariadb(logged):
        pytest.skip("MariaDB's rows have no extra data")
    extra = bytes([0, 200, 0, 1, 0, 0])

    def with_extra(event):
        if event[4] != WRITE_ROWS:
            return event
        offset = BODY_OFFSET + 8
        length = int.from_bytes(event[offset : offset + 2], "little") + len(extra)
        return event[:offset] + struct.pack("<H", length) + extra + event[offset + 2 :]

    rewrite_events(monkeypatch, with_extra)
    logged.legacy("CREATE TABLE t (id int) PARTITION BY HASH (id) PARTITIONS 2")
    with recording(logged) as events:
        logged.legacy("INSERT INTO t VALUES (7)")
    assert [inserted_ids(logged, rows) for rows in events] == [["7"]]


def test_a_column_of_an_unknown_type_hides_only_the_keys_of_its_table(logged, monkeypatch):
    varchars_and_int = bytes([5, 15, 15, 15, 15, 3])
    unknown = bytes([5, 200, 200, 200, 200, 3])
    rewrite_events(monkeypatch, lambda event: event.replace(varchars_and_int, unknown))
    texts = ", ".join(f"{name} varchar(300)" for name in "abcd")
    logged.legacy(f"CREATE TABLE t ({texts}, id int); CREATE TABLE u (id int)")
    with recording(logged) as events:
        logged.legacy("INSERT INTO t (id) VALUES (1); INSERT INTO u VALUES (2)")
    assert described(events) == ["rows of t", "rows of u"]
    assert inserted_ids(logged, events[1]) == ["2"]
    with pytest.raises(UnreadableRows, match="the unknown type 200"):
        inserted_ids(logged, events[0])


@pytest.mark.sweep
@pytest.mark.parametrize("metadata", ["MINIMAL", "FULL"])
def test_a_key_is_read_behind_a_vector(make_site, metadata):
    with logging_server("9.6", [f"--binlog-row-metadata={metadata}"]) as running:
        site = make_site(running)
        site.legacy("CREATE TABLE t (v vector(2), memo varchar(300), id int PRIMARY KEY)")
        with recording(site) as events:
            site.legacy("INSERT INTO t VALUES (TO_VECTOR('[0.5, 2]'), 'a', 7), (NULL, 'b', 8)")
        assert [inserted_ids(site, rows) for rows in events] == [["7", "8"]]


@pytest.mark.long
def test_a_table_id_means_nothing_after_a_crash(make_site):
    def insert_after_crash(table):
        running.kill()
        running.start()
        writer = Database(running.endpoint)
        with writer.connection:
            writer(f"INSERT INTO {table} VALUES (1)")
            file = writer("SHOW BINARY LOGS")[-1][0]
            listed = writer(f"SHOW BINLOG EVENTS IN '{file}'")
        return [row[5].split()[1] for row in listed if row[2] == "Table_map"]

    with logging_server() as running:
        site = make_site(running)
        site.legacy(f"CREATE TABLE t (id int); CREATE TABLE {TARGET}.u (id int)")
        with recording(site) as events:
            # The server's own threads open tables too, so the two ids are not the same every time.
            rounds = 1
            while insert_after_crash(f"{LEGACY}.t") != insert_after_crash(f"{TARGET}.u"):
                rounds += 1
                assert rounds <= 10
    assert [event.table for event in events if isinstance(event, LoggedRows)] == ["t"] * rounds


@pytest.mark.long
@pytest.mark.parametrize(
    ("version", "filters", "is_logged"),
    [
        (None, ["--binlog-ignore-db=Finance_BK"], False),
        (None, ["--binlog-do-db=other", "--binlog-do-db=Finance_BK"], True),
        (None, ["--binlog-do-db=finance_bk", "--binlog-ignore-db=finance_bk"], True),
        pytest.param("mariadb", ["--binlog-ignore-db=Finance_BK"], True, marks=pytest.mark.sweep),
        pytest.param("mariadb", ["--binlog-do-db=Finance_BK"], False, marks=pytest.mark.sweep),
    ],
)
def test_a_filter_is_read_as_its_server_reads_it(make_site, version, filters, is_logged):
    with logging_server(version, ["--lower-case-table-names=1", *filters]) as running:
        site = with_shop(make_site(running))
        with recording(site) as events:
            site.legacy("INSERT INTO sessions VALUES (1)")
        assert described(events) == (["rows of sessions"] if is_logged else [])
        if is_logged:
            with session_of(site) as session:
                server.require_log(session)
        else:
            assert "keeps finance_bk out of it." in site.refuses(2, "follow").err


def test_a_log_inside_innodb_is_named_at_the_start(shop, monkeypatch):
    monkeypatch.setattr(server, "_log_status", lambda _: ("binlog-000000.ibb", "16384", "", ""))
    assert (
        "Legacy keeps it in InnoDB (binlog-000000.ibb), which `follow` cannot read. "
        "Start legacy without binlog_storage_engine."
    ) in shop.refuses(2, "follow").err


def has_prepared_transaction(session):
    return b", ACTIVE (PREPARED)" in session.rows_as_bytes("SHOW ENGINE INNODB STATUS")[0][2]


@contextmanager
def prepared_insert(site):
    """Prepares an insert as the XA transaction 'x', and gives the connection that owns it."""
    site.legacy("CREATE TABLE t (id int)")
    owner = Database(site.legacy_server.endpoint)
    with owner.connection:
        owner(f"XA START 'x'; INSERT INTO {LEGACY}.t VALUES (1); XA END 'x'; XA PREPARE 'x'")
        try:
            yield owner
        finally:
            if site.legacy("XA RECOVER"):
                owner("XA ROLLBACK 'x'")


@contextmanager
def meanwhile(site, database, sql):
    """The statement is under way as the block begins, and has ended after it."""

    def run():
        with suppress(pymysql.OperationalError):  # if it is killed
            database(sql)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        asked = "SELECT state FROM information_schema.processlist WHERE info = %s"
        wait_until(lambda: site.legacy(asked, sql))
        yield
    finally:
        thread.join()


@contextmanager
def slow_commits(site):
    """Makes each commit take a second."""
    if is_mariadb(site):
        with (
            setting(site, "binlog_commit_wait_count", 9),
            setting(site, "binlog_commit_wait_usec", 1_000_000),
        ):
            yield
    else:
        with setting(site, "binlog_group_commit_sync_delay", 1_000_000):
            yield


@pytest.fixture(params=["listed", "cut short"])
def transaction_list(request, monkeypatch):
    """InnoDB drops transactions from a status that would be over a megabyte."""
    if request.param == "cut short":
        monkeypatch.setattr(commits, "_engine_status", lambda _: b"... truncated...\n")


@pytest.mark.usefixtures("transaction_list")
def test_a_slow_query_beside_a_prepared_transaction_is_not_waited_for(logged):
    reporter, sql = Database(logged.legacy_server.endpoint), "SELECT SLEEP(30), 'XA COMMIT 1'"
    with prepared_insert(logged), reporter.connection, meanwhile(logged, reporter, sql):
        try:
            with session_of(logged) as session:
                commits.await_commits(session, seconds=2)
        finally:
            logged.legacy(f"KILL QUERY {reporter.connection.thread_id()}")


@pytest.mark.usefixtures("transaction_list")
def test_the_commit_of_a_prepared_transaction_is_waited_for(logged):
    with (
        prepared_insert(logged) as owner,
        session_of(logged) as session,
        slow_commits(logged),
        meanwhile(logged, owner, "/* job */ xa commit 'x'"),
    ):
        commits.await_commits(session, seconds=30)
        assert session.count("t") == 1


def test_a_commit_that_does_not_end_in_time_is_named(logged):
    logged.legacy("CREATE TABLE t (id int)")
    with (
        session_of(logged) as session,
        slow_commits(logged),
        meanwhile(logged, logged.target, f"INSERT INTO {LEGACY}.t VALUES (1)"),
    ):
        wait_until(lambda: has_prepared_transaction(session))
        with pytest.raises(Ac15Error, match=r"A commit on legacy has not ended in 0\.1 seconds"):
            commits.await_commits(session, seconds=0.1)


def test_only_the_commit_under_way_is_waited_for_and_not_the_next_of_its_thread(logged):
    logged.legacy("CREATE TABLE t (id int)")
    inserts = "; ".join(f"INSERT INTO {LEGACY}.t VALUES ({n})" for n in range(3))
    writer = threading.Thread(target=logged.target, args=[inserts])
    with session_of(logged) as session:
        with slow_commits(logged):
            writer.start()
            wait_until(lambda: has_prepared_transaction(session))
            commits.await_commits(session, seconds=30)
            seen = session.count("t")
        writer.join()
    assert seen in (1, 2)
