"""The rows stay in the database, and the work grows in proportion to them."""

import tracemalloc
from functools import partial

import pytest
from backfill_engines import on, run
from sqlalchemy import event

from fixture import backfill

pytestmark = pytest.mark.servers


@on("mysql", "sqlite")  # psycopg buffers in C, where tracemalloc cannot look
def test_memory_does_not_grow_with_the_rows(db):
    db("CREATE TABLE big (id INT PRIMARY KEY, n INT, note TEXT)")
    db(f"INSERT INTO big VALUES (0, 1, '{'x' * 4000}')")
    db(*(f"INSERT INTO big SELECT id + {2**power}, n, note FROM big" for power in range(10)))
    file = db.file(table="big", expect=1024, outcome="SELECT id, note FROM big")
    db.call(backfill.plan, file)
    tracemalloc.start()
    try:
        assert db.call(backfill.apply, file, rehearse=True).outcome.changed == 1024
        assert db.call(backfill.apply, file).updated == 1024
        assert db.call(backfill.undo, file, export="rows.csv").restored == 1024
        assert tracemalloc.get_traced_memory()[1] < 3_000_000  # the rows hold 4 MB
    finally:
        tracemalloc.stop()


def work(db, function, file, **options):
    """Rows that the server read; on SQLite, hundreds of instructions."""
    with db.new_engine().begin() as connection:
        steps = []
        if db.kind == "sqlite":
            connection.connection.set_progress_handler(lambda: steps.append(1), 100)
        elif db.kind == "postgres":
            run(connection, "SET work_mem = '64kB'")  # too little for a hash of the keys
            # A table's counters go with it.
            event.listen(
                connection, "before_cursor_execute", partial(note_reads_before_a_drop, steps)
            )
        assert function(connection, file, **options).passed
        if db.kind == "mysql":
            return sum(int(n) for _, n in run(connection, "SHOW STATUS LIKE 'Handler_read%'"))
        return sum(steps)


def note_reads_before_a_drop(steps, connection, cursor, sql, *_):
    if sql.startswith("DROP"):
        steps += cursor.execute(
            "SELECT SUM(seq_tup_read + COALESCE(idx_tup_fetch, 0)) FROM pg_stat_xact_all_tables "
            "WHERE relname LIKE 'ac15%'"
        ).fetchone()


def test_work_grows_in_proportion_to_the_rows(db):
    def work_of_every_command(rows):
        table, prefix = f"t{rows}", "(40)" if db.kind == "mysql" else ""
        db(
            f"CREATE TABLE {table} (id INT, ref TEXT, n INT, PRIMARY KEY (id, ref{prefix}))",
            f"INSERT INTO {table} VALUES {', '.join(f'({n}, {n}, 0)' for n in range(rows))}",
        )
        keys = {"name": table, "table": table, "where": "n >= 0", "expect": rows}
        file = db.file(**keys, set={"n": "n + 1"}, undo={"n": "n - 1"})
        yield work(db, backfill.apply, file)
        db(f"UPDATE {table} SET n = 7 WHERE id % 2 = 0")
        yield work(db, backfill.undo, file, keep=[(n, n) for n in range(rows // 4)])
        yield work(db, backfill.apply, file)

    for few, many in zip(work_of_every_command(300), work_of_every_command(3000), strict=True):
        assert many < 20 * few
