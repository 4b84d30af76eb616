"""Statements are split to fit the engine's limits, and the send stays whole."""

import json
import sqlite3

import pytest
from sink_engines import on, refused
from sqlalchemy import event

from fixture.sink import TableSink

pytestmark = pytest.mark.servers

PACKET_BYTES = 32 * 1024
HEADER_BYTES = 4


@pytest.fixture
def small_packets(db):
    """An engine whose sessions take 32 KiB, and the messages that it sends."""
    ((usual,),) = db("SELECT @@global.max_allowed_packet")
    db(f"SET GLOBAL max_allowed_packet = {PACKET_BYTES}")
    try:
        engine, sent = db.watched()
        engine.connect().close()
    finally:
        db(f"SET GLOBAL max_allowed_packet = {usual}")
    return engine, sent


@on("mysql")
def test_a_batch_larger_than_a_packet_is_split_and_an_oversized_row_leaves_nothing(
    db, small_packets
):
    engine, sent = small_packets
    db("CREATE TABLE t (k VARCHAR(700) PRIMARY KEY, note TEXT, doc JSON, raw BLOB)")

    def rows(size):
        text = "账'\"\\😀\n" * size
        return [
            {
                "k": f"{n:02}{'键' * 600}",
                "note": text,
                "doc": {"摘要": text},
                "raw": b"\0'\xff" * size,
            }
            for n in range(40)
        ]

    for mode, size in [("insert", 100), ("upsert", 200), ("update", 150)]:
        sink = TableSink(engine, "t", mode, ["k"])
        before = db.rows()
        error = refused(sink, [*rows(size), {"k": "z", "raw": bytes(PACKET_BYTES // 2)}])
        assert "max_allowed_packet is 32768" in str(error)
        assert db.rows() == before
        assert 1 < sink.send(rows(size)).statements < 40
        stored = [(k, note, json.loads(doc), raw) for k, note, doc, raw in db.rows()]
        assert stored == [tuple(row.values()) for row in rows(size)]
    assert sum(b"INSERT INTO `ac15_probe" in sql for sql in sent) > 2
    assert max(map(len, sent)) - HEADER_BYTES < PACKET_BYTES


@on("mysql")
def test_the_largest_statement_is_one_byte_below_the_limit(db, small_packets):
    engine, sent = small_packets
    db("CREATE TABLE t (note TEXT)")
    sink = TableSink(engine, "t")
    sink.send({"note": ""})
    (empty,) = (len(sql) - HEADER_BYTES for sql in sent if b"INSERT" in sql)
    sink.send({"note": "x" * (PACKET_BYTES - 1 - empty)})
    assert max(map(len, sent)) - HEADER_BYTES == 32_767
    refused(sink, {"note": "x" * (PACKET_BYTES - empty)})
    assert db("SELECT COUNT(*) FROM t") == [(2,)]


@on("sqlite", "postgres")
def test_a_batch_beyond_the_parameter_limit_is_split_and_stays_atomic(db):
    columns = [f"c{n}" for n in range(db.pick(sqlite=3, postgres=99))]
    db(f"CREATE TABLE t (id INT PRIMARY KEY, {' INT, '.join(columns)} INT)")
    if db.name == "sqlite":
        limit = sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER
        event.listen(db.engine, "connect", lambda driver, _: driver.setlimit(limit, 1500))
    rows = [{"id": n} | dict.fromkeys(columns, 1) for n in range(660)]
    sink = TableSink(db.engine, "t")
    refused(sink, [*rows, rows[0]])
    assert db.rows() == []
    assert sink.send(rows).statements == 2
    if db.name == "sqlite":
        changes = [row | {"c0": 2} for row in rows[:250]]
        assert TableSink(db.engine, "t", "update", ["id"]).send(changes).statements == 2
    assert db("SELECT COUNT(*), SUM(c0) FROM t") == [(660, db.pick(sqlite=910, postgres=660))]
